"""What a generated test asks of an op's function in `NAME.torch`."""

import copy
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from inspect import Parameter
from typing import Any, NamedTuple
from unittest import SkipTest, mock

import numpy as np
import torch
from torch import Tensor
from torch._subclasses import FakeTensorMode
from torch.fx.experimental.symbolic_shapes import ShapeEnv
from torch.utils._pytree import tree_leaves, tree_map_only

from .. import dtypes
from ..calls.op import Op
from ..calls.overrides import override_kernels
from ..gradients import gradient_of
from ..gradients.formulas import has_gradients
from ..state import fresh_state
from ..testing.comparing import assert_close
from ..testing.scope import without_deprecations
from .arrays import dtype_name, to_array, to_tensor
from .fake import UntraceableError
from .packages import torch_function


class _Call(NamedTuple):
    inputs: list[Any]
    """Arrays, as they were before the call."""
    attrs: dict[str, Any]
    """By keyword."""


def check(node_class: Any, examples: Sequence[Callable[[], None]]) -> None:
    op: Op[Any] = node_class._op
    if not (op.kernel_reference or op.backends):
        raise SkipTest(f"{op.name} has no kernel")
    if not op.has_kernel and all(b.device not in (None, "cpu") for b in op.backends):
        raise SkipTest(f"{op.name} has no kernel for the CPU")
    subject = _Subject(op)
    with without_deprecations():
        calls = [call for example in examples for call in subject.run(example)]
        if not calls:
            raise SkipTest(f"no example of {op.name} has tensors that PyTorch takes")
        for call in calls:
            if op.has_kernel:
                subject.compare_with_numpy(call)
            subject.opcheck(call)


class _Subject:
    def __init__(self, op: Op[Any]) -> None:
        self._op = op
        self._signature = op.signature
        self._numpy = op.dialect.function(op.name)
        self._torch = torch_function(self._numpy)
        self._operator = inspect.unwrap(self._torch).__globals__["_OPERATOR"]

    def run(self, example: Callable[[], None]) -> list[_Call]:
        """Runs an example's test with each call of the op going through PyTorch."""
        calls = []

        def kernel(*arguments: Any, **keywords: Any) -> Any:
            inputs = [*arguments[self._op.stateful :]]
            attrs = {a.param: keywords[a.param] for a in self._signature.passed}
            call = _Call(copy.deepcopy(inputs), attrs)
            if not _is_expressible(call, self._op):
                return self._call(self._numpy, inputs, attrs)
            tensors = _tensors(inputs)
            result = _arrays(self._call(self._torch, tensors, attrs))
            for before, after in self._changed(inputs, _arrays(tensors)):
                before[...] = after
            calls.append(call)
            return result

        # Only a kernel that names an inferred attr gets it.
        vars(kernel)["__signature__"] = inspect.Signature(
            [Parameter(a.param, Parameter.KEYWORD_ONLY) for a in self._signature.passed]
        )
        with fresh_state(), override_kernels({self._numpy: kernel}):
            inspect.unwrap(example)()
        return calls

    def compare_with_numpy(self, call: _Call) -> None:
        arrays, tensors = copy.deepcopy(call.inputs), _tensors(call.inputs)
        with fresh_state():
            expected = self._call(self._numpy, arrays, call.attrs)
        with fresh_state():
            actual = _arrays(self._call(self._torch, tensors, call.attrs))
        pairs = zip(tree_leaves(actual), tree_leaves(expected), strict=True)
        for got, wanted in (*pairs, *self._changed(_arrays(tensors), arrays)):
            if not self._op.stateful:
                assert_close(got, wanted)
            elif got is not None:  # two draws may differ
                assert got.dtype == wanted.dtype, f"{got.dtype} is not {wanted.dtype}"

    def opcheck(self, call: _Call) -> None:
        """With gradients for the inputs that have formulas."""
        values = [call.attrs[attr.param] for attr in self._signature.passed]
        with fresh_state():
            result = self._call(self._torch, _tensors(call.inputs), call.attrs)
        inputs, with_formula = _tensors(call.inputs), gradient_of(self._op).inputs
        first = next((y for y in tree_leaves(result) if y is not None), None)
        if first is None or not has_gradients(dtype_name(first.dtype)):
            with_formula = frozenset()  # opcheck adds all results into the first one
        for item in self._signature.items(inputs):
            if item.arg.name in with_formula and has_gradients(
                dtype_name(item.tensor.dtype)
            ):
                item.tensor.requires_grad_()
        for at, numbers in self._sizes_among(call.inputs, values):
            inputs[at] = numbers
        overload, args = self._operator.prepare(inputs, values)
        checks = ["test_schema", "test_autograd_registration"]
        if _can_be_traced(overload, args):
            checks += ["test_faketensor", "test_aot_dispatch_dynamic"]
        with fresh_state(), self._repeatable(result), _nan_equals_nan():
            torch.library.opcheck(overload, tuple(args), test_utils=checks)

    def _sizes_among(
        self, inputs: Sequence[Any], attr_values: Sequence[Any]
    ) -> Iterator[tuple[int, Any]]:
        """The integers that the rules read, which a model passes as Python's."""
        signature = self._signature
        items = [*signature.items(inputs)]
        checked = self._op.check(inputs, signature.check_attrs(attr_values))
        for arg, position, array in (items[at] for at in checked.values_read):
            if position is None and array.dtype.kind == "i" and array.size:
                yield signature.inputs.index(arg), array.tolist()

    def _repeatable(self, result: Any) -> AbstractContextManager[None]:
        """`opcheck` compares the results of several calls."""
        if not self._op.stateful:
            return nullcontext()
        arrays = _arrays(result)
        return override_kernels({self._numpy: lambda *_, **__: copy.deepcopy(arrays)})

    def _call(self, function: Any, inputs: Sequence[Any], attrs: Any) -> Any:
        names = (arg.param for arg in self._signature.inputs)
        return function(**dict(zip(names, inputs, strict=True)), **attrs)

    def _changed(self, first: Sequence[Any], second: Sequence[Any]) -> list[Any]:
        items = zip(*map(self._signature.items, (first, second)), strict=True)
        return [(a.tensor, b.tensor) for a, b in items if a.arg.mutable]


def _nan_equals_nan() -> AbstractContextManager[Any]:
    """`opcheck` has no option for this, and would fail an example that gives NaN."""
    compare = partial(torch.testing.assert_close, equal_nan=True)
    return mock.patch.object(torch.testing, "assert_close", compare)


def _is_expressible(call: _Call, op: Op[Any]) -> bool:
    arrays = (leaf for leaf in tree_leaves(call.inputs) if leaf is not None)
    names = [dtypes.name_of(array.dtype) for array in arrays]
    passed = (attr for attr in op.signature.passed if attr.item_type == "dtype")
    names += filter(None, tree_leaves([call.attrs[attr.param] for attr in passed]))
    return set(names).issubset(dtypes.IN_TORCH)


def _can_be_traced(overload: Any, args: Sequence[Any]) -> bool:
    """Not where the spec leaves a result's rank, dtype or existence to the kernel."""
    with FakeTensorMode(shape_env=ShapeEnv()) as mode:
        try:
            overload(*tree_map_only(Tensor, mode.from_tensor, args))
        except UntraceableError:
            return False
    return True


def _tensors(inputs: Any) -> Any:
    return tree_map_only(np.ndarray, lambda array: to_tensor(array.copy()), inputs)


def _arrays(result: Any) -> Any:
    return tree_map_only(Tensor, lambda y: to_array(y.resolve_conj()), result)
