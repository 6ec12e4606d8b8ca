"""The calls on which one op's kernels are timed."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import inf
from typing import Any, TypeAlias

import numpy as np

from ..arrays import dtypes
from ..calls.backends import Backend
from ..calls.op import Op
from ..model.bounds import Bounds
from ..sampling.attempt import Scale
from ..sampling.benchmarks import Benchmark, NewValues, NoCall, Sketch
from ..sampling.calls import DrawnCall, Narrowing
from ..sampling.large import large_call
from ..sampling.search import MANY_TRIES, Search, can_draw, meets
from ..testing.frameworks import CannotRun
from .judging import Judge
from .kernels import TimedKernel
from .memory import installed_memory
from .trials import Trial, Wrong

Key: TypeAlias = int | tuple[int, int]
"""The position of an entry in `benchmarks`. For a drawn call, the most elements of an
input and the position of a `when` that it meets. A key gives one call in any process."""

DRAWN_SIZES = (2**14, 2**18, 2**22)
_SLOW_SECONDS = 0.05
"""A drawn call grows no further once it takes this long, as its cost may be quadratic."""
_COPIES = 8
"""How many times a call's inputs and outputs are in memory while it is checked."""
_SHOWN = 3


class Suite:
    """Its arguments and results are plain data, so that another process can drive it."""

    def __init__(
        self,
        op: Op[Any],
        benchmarks: Sequence[Benchmark],
        examples: Sequence[tuple[Sequence[Any], Mapping[str, Any]]],
        tests: Mapping[str, Any],
    ) -> None:
        """`examples` are inputs and attrs. `tests` is the spec's key."""
        self._op, self._benchmarks = op, benchmarks
        self._examples = [DrawnCall(op.signature, *example) for example in examples]
        values = {k: Bounds(**each) for k, each in tests.get("values", {}).items()}
        requires, keep = (tests.get(key, ()) for key in ("requires", "keep"))
        self._narrowing = Narrowing(requires, values, keep)
        skipped = dict.fromkeys(tests.get("skip", ()), inf)
        self._tolerance = {**tests.get("tolerance", {}), **skipped}
        self._last: tuple[Key, Search, DrawnCall] | None = None

    def keys(self) -> list[Key]:
        """Without `benchmarks`: one large call, and one for each `when` that it misses."""
        if self._benchmarks:
            return [*range(len(self._benchmarks))]
        keys: list[Key] = []
        conditions = self._search().conditions
        unmet = [*range(len(conditions))]
        while unmet and (key := self._largest(unmet.pop(0))) is not None:
            keys.append(key)
            search, call = self._call(key)
            huge = Scale(DRAWN_SIZES[-1])
            unmet = [at for at in unmet if not search.check(call, conditions[at], huge)]
        return keys or [(DRAWN_SIZES[0], 0)]

    def describe(self, key: Key) -> dict[str, str]:
        """The `call` in words, or the `reason` why there is none."""
        try:
            return {"call": _in_words(self._call(key)[1])}
        except NoCall as reason:
            return {"reason": str(reason)}

    def measure(
        self, key: Key, name: str, against: str | None, arrays: str = "numpy"
    ) -> dict[str, Any]:
        """`name` is a back end's, or else a `module:function` that takes `arrays`.

        `against` names the back end that says what is right.
        """
        op, (search, call) = self._op, self._call(key)
        backends = {
            each.name: each for each in filter(None, (op.reference, *op.backends))
        }
        backend = backends.get(name) or Backend(name, name, arrays=arrays)
        given = self._benchmarks[key].inputs if isinstance(key, int) else {}
        values = NewValues(search, call, [k for k in given if _has_values(given[k])])
        try:
            kernel, judge = TimedKernel(op, backend, call), None
            if against is not None:
                judge = Judge(op, backends[against], call, self._tolerance)
            timing = Trial(kernel, values, judge).run()
        except CannotRun as reason:
            return {"status": "skipped", "reason": str(reason)}
        except Wrong as reason:
            return {"status": "wrong", "reason": str(reason)}
        return {"status": "timed", "device": kernel.device.name, **timing._asdict()}

    def _search(self) -> Search:
        op = self._op
        return Search(
            op.name,
            op.signature,
            self._examples,
            self._narrowing,
            op.backends,
            op.shape_function,
        )

    def _call(self, key: Key) -> tuple[Search, DrawnCall]:
        if self._last is None or self._last[0] != key:
            self._last = None
            if self._op.role or not can_draw(self._op.signature, self._op.stateful):
                raise NoCall("the op's inputs can't be drawn")
            search = self._search()
            if isinstance(key, int):
                self._last = key, search, _stated(search, self._benchmarks[key])
            else:
                self._last = key, search, _drawn(search, *key)
        return self._last[1:]

    def _largest(self, condition: int) -> Key | None:
        key = None
        for elements in DRAWN_SIZES:
            with suppress(NoCall):
                call = self._call((elements, condition))[1]
                key = elements, condition
                if elements == DRAWN_SIZES[-1] or self._is_slow(call):
                    break
        return key

    def _is_slow(self, call: DrawnCall) -> bool:
        for backend in filter(None, (self._op.reference, *self._op.backends)):
            with suppress(Exception):  # the kernel's own trial reports it
                kernel = TimedKernel(self._op, backend, call)
                times = [kernel.run(kernel.placed(call)).seconds for _ in range(2)]
                return min(times) > _SLOW_SECONDS
        return False


def _stated(search: Search, benchmark: Benchmark) -> DrawnCall:
    sketch, memory = Sketch(search, benchmark), installed_memory()
    if memory is not None and _COPIES * sketch.bytes > memory:
        raise NoCall(
            f"checking the call takes about {_COPIES * sketch.bytes / 1e9:,.1f} GB of "
            f"memory, and this machine has {memory / 1e9:,.1f} GB"
        )
    return sketch.draw()


def _drawn(search: Search, elements: int, at: int) -> DrawnCall:
    condition = search.conditions[at]
    valid = [each for each in search.examples if meets(each, condition)]
    for tries in (MANY_TRIES, 8, 8, 8, 8, 8):
        valid += filter(
            None, [search.find({}, search.examples, condition, tries=tries)]
        )
    call = (
        None if search.keeps_shapes else large_call(search, condition, valid, elements)
    )
    if call is None:
        raise NoCall("no large call can be drawn; give the spec `benchmarks`")
    return call


def _has_values(entry: object) -> bool:
    items = entry if isinstance(entry, list) else [entry]
    return any(isinstance(item, np.ndarray) for item in items)


def _in_words(call: DrawnCall) -> str:
    """As in `x=float32[8, 128], axis=1`, without the attrs at their default."""
    read = call.signature.value_inputs()
    by_value = {arg.param for arg in call.signature.inputs if arg.name in read}

    def word(value: Any, shows_elements: bool) -> str:
        if isinstance(value, list):
            words = [word(item, shows_elements) for item in value[:_SHOWN]]
            more = [f"and {len(value) - _SHOWN} more"] if value[_SHOWN:] else []
            return f"[{', '.join(words + more)}]"
        if not isinstance(value, np.ndarray):
            return repr([*value] if isinstance(value, tuple) else value)
        if shows_elements and value.size <= 8:
            return str(value.tolist())
        return f"{dtypes.name_of(value.dtype)}{[*value.shape]}"

    given = {k: value for k, value in call.arguments().items() if value is not None}
    return ", ".join(f"{k}={word(value, k in by_value)}" for k, value in given.items())
