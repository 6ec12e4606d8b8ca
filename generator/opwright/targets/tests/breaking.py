"""Finds, for each rule of an op, a call that breaks that rule first."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.calls.input_checks import check_values
from opwright_runtime.errors import InvalidArgumentError, OpError
from opwright_runtime.model import inference
from opwright_runtime.model.arg import Arg
from opwright_runtime.model.signature import Signature
from opwright_runtime.sampling.calls import DrawnCall
from opwright_runtime.sampling.search import Drawer
from opwright_runtime.shapes import describe

from ...resolve.view import OpView

_OTHER_DTYPES = ("float32", "int32", "bool", "float64")
_TRIES = 60


class Breach(NamedTuple):
    rule: str
    """In words, or the condition itself."""
    call: DrawnCall
    error: str = InvalidArgumentError.__name__
    blames: str = ""
    """The input or attr that the error names, if it names one."""
    read_only: str = ""
    """The input that is passed as a read-only array, if any."""


class Breaker:
    def __init__(self, op: OpView) -> None:
        self._signature = signature = op.spec.signature
        self._params = {**op.names.attr_params, **op.names.input_params}
        self._found: dict[str, Breach] = {}
        self._conditions = {that for that, *_ in signature.rules.requires}
        rules = signature.rules._replace(requires=(), dynamic={})
        self._inputs_only = Signature(
            [arg.declared() for arg in signature.inputs],
            (),
            [*signature.attrs.values()],
            rules,
        )

    def breaches(self, valid: Sequence[DrawnCall], drawer: Drawer) -> list[Breach]:
        """A rule that no call near the `valid` ones breaks is left out."""
        found, wanted = self._found, self._conditions
        changed: set[Arg] = set()
        for call in valid:
            for arg, entry in zip(self._signature.inputs, call.inputs, strict=True):
                if entry is not None and arg not in changed:
                    changed.add(arg)
                    for breach in self._by_changing(call, arg, entry):
                        if breach.blames in ("", arg.name):
                            found.setdefault(breach.rule, breach)
        for breach in self._of_attrs(valid[0]):
            found.setdefault(breach.rule, breach)
        for call in drawer.near_misses(_TRIES):
            if wanted <= found.keys():
                break
            if (missed := self._first_breach(call, "")) and missed.rule in wanted:
                found.setdefault(missed.rule, missed)
        return [*found.values()]

    def _by_changing(self, call: DrawnCall, arg: Arg, entry: Any) -> Iterator[Breach]:
        at = self._signature.inputs.index(arg)
        is_list = self._signature.is_list(arg)

        def given(value: Any) -> DrawnCall:
            return call._replace(
                inputs=[*call.inputs[:at], value, *call.inputs[at + 1 :]]
            )

        for items in ([], [*entry, *entry[:1]]) if is_list else ():
            if breach := self._first_breach(given(items), "length"):
                yield breach
        if is_list and not entry:
            return
        for kind, array in self._changes(call, arg, entry[-1] if is_list else entry):
            if {self._rule(kind, arg.name), *self._conditions} <= self._found.keys():
                continue  # it could show nothing new
            other = given([*entry[:-1], array] if is_list else array)
            if breach := self._first_breach(other, kind):
                yield breach
        if arg.mutable and not is_list:
            yield Breach(
                f"{self._params[arg.name]} is writable", call, read_only=arg.name
            )

    def _changes(
        self, call: DrawnCall, arg: Arg, array: Array
    ) -> Iterator[tuple[str, Array]]:
        for name in _OTHER_DTYPES:
            yield "dtype", np.ones(array.shape, name)
        shape = array.shape
        resized = [
            (*shape[:axis], size, *shape[axis + 1 :])
            for axis in reversed(range(len(shape)))
            for size in (shape[axis] + 1, shape[axis] + 2, 0)
        ]
        for other in (*resized, (2, *shape), shape[1:], ()):
            yield "shape", np.resize(array, other)
        if arg.values is None or not array.size:
            return
        types = inference.infer(self._signature, describe(call.inputs), call.attrs)
        for key, bound in types.rules.value_bounds()[arg.name].given():
            way = -1 if key.endswith("minimum") else 1
            if (
                math.isfinite(bound)
                and dtypes.kind_of(dtypes.name_of(array.dtype)) != "bool"
            ):
                beyond = bound + way * (not key.startswith("exclusive"))
                yield key.replace("_", " "), np.full(shape, beyond).astype(array.dtype)

    def _of_attrs(self, call: DrawnCall) -> Iterator[Breach]:
        """An optional attr's own limits have a test of their own."""
        for attr in self._signature.passed:
            if attr.axis_of is not None:
                rank = max((array.ndim for array in call.arrays), default=0)
                value = (rank,) * (attr.length or 1) if attr.is_list else rank
                other = call._replace(attrs={**call.attrs, attr.name: value})
                if breach := self._first_breach(other, "range"):
                    yield breach

    @np.errstate(all="ignore")
    def _first_breach(self, call: DrawnCall, kind: str) -> Breach | None:
        """`kind` is what was changed in a valid call. Without one, only conditions count."""
        signature, infos = self._signature, describe(call.inputs)
        try:
            rules = inference.infer(self._inputs_only, infos, call.attrs).rules
            for that, _, error in signature.rules.requires:
                if rules.admits(that) is False:
                    return Breach(that, call, error)
            if not kind:
                return None
            rules = inference.infer(signature, infos, call.attrs).rules
            if kind.endswith(("minimum", "maximum")):
                check_values(signature, rules.value_bounds(), call.inputs)
        except OpError as error:
            if argument := getattr(error, "argument", None):
                return Breach(self._rule(kind, argument), call, blames=argument)
        return None

    def _rule(self, kind: str, argument: str) -> str:
        return f"the {kind} of {self._params[argument]}"
