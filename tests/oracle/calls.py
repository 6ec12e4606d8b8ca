"""Calls of raw ops and their outcomes, in a form that can pass between processes."""

from typing import NamedTuple

import numpy as np


class Call(NamedTuple):
    """Arguments go by Python name. A script is a list of calls that share state."""

    op: str
    inputs: dict
    attrs: dict
    grads: list | None = None
    """Those of the leading float outputs. The call then gives its sources' gradients."""
    sources: list | None = None

    def arrays(self):
        return flatten(list(self.inputs.values()))

    @property
    def dtypes(self):
        return {array.dtype.name for array in self.arrays()}

    def __str__(self):
        arguments = {**self.inputs, **self.attrs}
        listed = ", ".join(f"{key}={show(value)}" for key, value in arguments.items())
        return f"{self.op}({listed})"


class Outcome(NamedTuple):
    """The arrays that a call gave, or the class name and text of its error."""

    arrays: list | None = None
    error: str | None = None
    message: str = ""

    def __str__(self):
        if self.error:
            return f"{self.error}: {self.message[:300]}"
        return show(self.arrays)


def flatten(value):
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in flatten(item)]
    return [] if value is None else [value]


def show(value):
    if isinstance(value, list):
        return f"[{', '.join(map(show, value))}]"
    if not isinstance(value, np.ndarray):
        return repr(value)
    values = ", ".join(map(str, value.ravel()[:12]))
    more = ", ..." if value.size > 12 else ""
    return f"{value.dtype}{list(value.shape)}({values}{more})"


def run_script(script, call_op, to_array=np.asarray):
    """Each call's outcome. A queue that the first call makes goes to all the others."""
    outcomes, handle = [], {}
    for call in script:
        try:
            result = call_op(call._replace(inputs={**handle, **call.inputs}))
        except Exception as error:
            outcomes.append(Outcome(None, type(error).__name__, str(error)))
            if "capacity" in call.attrs:
                break
            continue
        if "capacity" in call.attrs:
            handle, result = {"handle": result}, None
        outcomes.append(Outcome([to_array(item) for item in flatten(result)]))
    return outcomes
