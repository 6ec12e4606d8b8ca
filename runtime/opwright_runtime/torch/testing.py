"""What a generated test asks of an op's function in `NAME.torch`."""

import copy
import inspect
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from itertools import islice
from typing import Any
from unittest import SkipTest, mock

import torch
from torch import Tensor
from torch.fx.experimental.symbolic_shapes import ShapeEnv

from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..calls.backends import Backend
from ..calls.op import Op
from ..calls.overrides import op_of, override_kernels
from ..calls.preference import use_backend
from ..calls.seeds import with_seed
from ..calls.state import fresh_state
from ..errors import UnimplementedError
from ..frameworks.nests import as_entries, leaves, replaced
from ..frameworks.outputs import UntraceableError
from ..frameworks.packages import function_in
from ..gradients import gradient_of
from ..gradients.formulas import has_gradients
from ..model.linking import lacks_dependency
from ..sampling.calls import DrawnCall, each_array
from ..testing.drawn import Draws
from ..testing.examples import intercepting, kernel_from
from ..testing.gradients import Differentiator, check_formulas
from ..testing.scope import without_deprecations
from ..testing.subjects import Refused, Subject, subjects_of
from ..testing.trials import Trial, trials_passed
from . import mutation, private
from .adapter import ADAPTER
from .arrays import dtype_name, to_tensor

_SEED = 0  # of a `random` op, where calls must repeat each other


def check(
    op: Op[Any], examples: Sequence[Callable[[], None]], draws: Draws | None
) -> None:
    if not (op.kernel_reference or op.backends):
        raise SkipTest(f"{op.name} has no kernel")
    if not op.has_kernel and not any(each.serves("cpu") for each in op.backends):
        raise SkipTest(f"{op.name} has no kernel for the CPU")
    function = _OnArrays(op)
    with without_deprecations():
        calls = [call for example in examples for call in function.run(example)]
        if draws is not None:
            _compare_with_numpy(op, draws)
            calls = calls or [*islice(_taken(function.subject(), draws.calls), 1)]
        if not calls:
            raise SkipTest(f"no example of {op.name} has tensors that PyTorch takes")
        for call in calls:
            function.opcheck(call)
    if gradient_of(op).inputs and not op.has_kernel:  # so numpy can't check them
        with suppress(SkipTest):
            check_formulas(function, calls, None)


def through_torch(
    function: object, backend: str | None = None
) -> AbstractContextManager[None]:
    """In the block, an op's numpy function runs its PyTorch one. Failures print this."""
    op = op_of(function)
    chosen = next((each for each in op.backends if each.name == backend), None)
    return override_kernels({function: _OnArrays(op, chosen).subject().kernel})


def _compare_with_numpy(op: Op[Any], draws: Draws) -> None:
    backends = [each for each in op.backends if not each.takes_numpy and _is_here(each)]
    chosen: list[Backend | None] = [*backends] or [None]
    tried = [_OnArrays(op, backend).subject() for backend in chosen]
    # With no back end for tensors, the kernel's own tests have tried the layouts.
    for check in (Trial.match_reference, *[Trial.lay_out] * bool(backends)):
        trials_passed(check, draws.calls, tried, subjects_of(op), draws.tolerance)


def _is_here(backend: Backend) -> bool:
    """Whether this machine has its device, and the packages that it imports."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if not backend.serves("cpu") and backend.device != (
        accelerator and accelerator.type
    ):
        return False
    try:
        return backend.kernel is None or bool(backend.load())
    except UnimplementedError as error:
        if lacks_dependency(backend.kernel or "", error):
            return False
        raise


def _taken(subject: Subject, calls: Sequence[DrawnCall]) -> Iterator[DrawnCall]:
    """Those that the kernel doesn't refuse, and that have elements."""
    for call in calls:
        with suppress(Refused):
            subject.run(call.copy())
            if all(array.size > 1 or not array.ndim for array in call.arrays):
                yield call


class _OnArrays(Differentiator):
    """An op's PyTorch function, called with arrays."""

    def __init__(self, op: Op[Any], backend: Backend | None = None) -> None:
        super().__init__(op)
        self._signature = op.signature
        self._backend = backend
        self._device = (
            "cpu" if backend is None or backend.serves("cpu") else str(backend.device)
        )
        self._numpy = op.dialect.function(op.name)
        self._torch = function_in("torch", self._numpy)
        self._operator = inspect.unwrap(self._torch).__globals__["_OPERATOR"]

    def subject(self) -> Subject:
        name = self._backend and self._backend.name
        title = f"the back end {name!r} in PyTorch" if name else "PyTorch"
        setup = f"testing.through_torch(ops.{self._numpy.__name__}, {name!r})"
        return Subject(self.op, title, kernel_from(self.op, self._compute), setup=setup)

    def run(self, example: Callable[[], None]) -> list[DrawnCall]:
        """Runs an example's test with each call of the op going through PyTorch."""
        calls = []

        def take(context: Any, inputs: Sequence[Any], attrs: Mapping[str, Any]) -> Any:
            call = DrawnCall(self._signature, inputs, attrs)
            if not _is_expressible(call):
                return self.op.call(call.inputs, self._attr_values(call))
            before = call.copy()
            result = self._compute(context, inputs, attrs)
            calls.append(before)
            return result

        with fresh_state(), intercepting(self.op, take):
            inspect.unwrap(example)()
        return calls

    def _compute(
        self, context: Any, inputs: Sequence[Any], attrs: Mapping[str, Any]
    ) -> Any:
        """As a kernel would, this hands on any change to an input."""
        call = DrawnCall(self._signature, inputs, attrs)
        if not _is_expressible(call):
            raise UnimplementedError("PyTorch lacks one of the call's dtypes")
        on_tensors = self._with_tensors(call)
        with use_backend(self._backend.name) if self._backend else nullcontext():
            result = self._call(on_tensors, context.seed if context else _SEED)
        for array, tensor in zip(call.arrays, on_tensors.arrays, strict=True):
            if (after := _arrays(tensor)).tobytes() != array.tobytes():
                array[...] = after
        return _arrays(result)

    def forward(self, call: DrawnCall) -> list[Any]:
        return self._entries(self._compute(None, call.inputs, call.attrs))

    def backward(
        self,
        call: DrawnCall,
        wanted: Collection[str],
        outputs: Sequence[Any],
        grads: Sequence[Any],
    ) -> dict[str, Any]:
        on_tensors = self._with_tensors(call)
        self._track(on_tensors, wanted)
        changing = self._changeable(on_tensors)
        results = self._entries(self._call(changing, _SEED))
        results += mutation.changed_by(self._signature, changing.inputs)
        pairs = zip(leaves(results), leaves(grads), strict=False)
        loss: Any = sum(
            (y * to_tensor(g).conj()).real.sum() for y, g in pairs if g is not None
        )
        torch.autograd.backward(loss)
        return {
            arg.name: each_array(_gradient_in, entry)
            for arg, entry in zip(
                self._signature.inputs, on_tensors.inputs, strict=True
            )
            if arg.name in wanted
        }

    def opcheck(self, call: DrawnCall) -> None:
        """With gradients for the inputs that have formulas."""
        with fresh_state():
            result = self._call(self._with_tensors(call), _SEED)
        on_tensors = self._with_tensors(call)
        first = next((y for y in leaves(result) if y is not None), None)
        # opcheck adds all results into the first one.
        is_pure = not self._signature.mutates  # or it would change a leaf
        if is_pure and first is not None and has_gradients(dtype_name(first.dtype)):
            self._track(on_tensors, gradient_of(self.op).inputs)
        inputs = [*on_tensors.inputs]
        for at, numbers in self._sizes_among(call):
            inputs[at] = numbers
        overload, args = self._operator.prepare(inputs, self._attr_values(call))
        checks = ["test_schema", "test_autograd_registration"]
        if _can_be_traced(overload, args):
            checks += ["test_faketensor", "test_aot_dispatch_dynamic"]
        with fresh_state(), self._repeatable(result), _nan_equals_nan():
            torch.library.opcheck(overload, tuple(args), test_utils=checks)

    def _sizes_among(self, call: DrawnCall) -> Iterator[tuple[int, Any]]:
        """The integers that the rules read, which a model passes as Python's."""
        signature = self._signature
        items = [*signature.items(call.inputs)]
        checked = self.op.check(call.inputs, call.attrs)
        for arg, position, array in (items[at] for at in checked.values_read):
            if position is None and array.dtype.kind == "i" and array.size:
                yield signature.inputs.index(arg), array.tolist()

    def _repeatable(self, result: Any) -> AbstractContextManager[None]:
        """`opcheck` compares the results of several calls."""
        if not self.op.stateful:
            return nullcontext()
        arrays = _arrays(result)
        return override_kernels({self._numpy: lambda *_, **__: copy.deepcopy(arrays)})

    def _with_tensors(self, call: DrawnCall) -> DrawnCall:
        return call.with_arrays(lambda _, array: _tensor_like(array, self._device))

    def _track(self, call: DrawnCall, names: Collection[str]) -> None:
        for arg, _, tensor in self._signature.items(call.inputs):
            if arg.name in names and has_gradients(dtype_name(tensor.dtype)):
                tensor.requires_grad_()

    def _changeable(self, call: DrawnCall) -> DrawnCall:
        """With a copy of each mutable input, since a leaf can't be changed in place."""
        pairs = zip(self._signature.inputs, call.inputs, strict=True)
        inputs = [
            replaced(x, Tensor, torch.clone) if a.mutable else x for a, x in pairs
        ]
        return DrawnCall(self._signature, inputs, call.attrs)

    def _attr_values(self, call: DrawnCall) -> list[Any]:
        return [call.attrs[attr.name] for attr in self._signature.passed]

    def _call(self, call: DrawnCall, seed: int | None) -> Any:
        """All outputs: from the function, unless that leaves saved ones out."""
        signature, values = self._signature, self._attr_values(call)
        seed = seed if self.op.random else None
        if len(signature.returned) < len(signature.outputs):
            operator, args = with_seed(
                seed, self._operator.prepare, call.inputs, values
            )
            return operator(*args)
        names = (entry.param for entry in (*signature.inputs, *signature.passed))
        named = dict(zip(names, [*call.inputs, *values], strict=True))
        return with_seed(seed, self._torch, **named)

    def _entries(self, result: Any) -> list[Any]:
        return as_entries(result, len(self._signature.outputs))


def _nan_equals_nan() -> AbstractContextManager[Any]:
    """`opcheck` has no option for this, and would fail an example that gives NaN."""
    compare = partial(torch.testing.assert_close, equal_nan=True)
    return mock.patch.object(torch.testing, "assert_close", compare)


def _is_expressible(call: DrawnCall) -> bool:
    names = [dtypes.name_of(array.dtype) for array in call.arrays]
    passed = (attr for attr in call.signature.passed if attr.item_type == "dtype")
    names += filter(None, leaves([call.attrs[attr.name] for attr in passed]))
    return set(names).issubset(dtypes.IN_TORCH)


def _can_be_traced(overload: Any, args: Sequence[Any]) -> bool:
    """Not where the spec leaves a result's rank, dtype or existence to the kernel."""
    with private.FakeTensorMode(shape_env=ShapeEnv()) as mode:
        try:
            overload(*replaced(args, Tensor, mode.from_tensor))
        except UntraceableError:
            return False
    return True


def _tensor_like(array: Array, device: str) -> Tensor:
    """A copy with the same strides, unless it runs backwards, which a tensor can't."""
    tensor = to_tensor(array.copy()).to(device)
    if array.flags.c_contiguous or min(array.strides) <= 0:
        return tensor
    strides = [stride // array.itemsize for stride in array.strides]
    return tensor.new_empty_strided(array.shape, strides).copy_(tensor)


def _gradient_in(tensor: Any) -> Any:
    return _arrays(torch.zeros_like(tensor) if tensor.grad is None else tensor.grad)


def _arrays(result: Any) -> Any:
    return replaced(result, Tensor, ADAPTER.value_of)
