"""What crosses the dispatcher: tensors, literals and every type of attr."""

import importlib
import math

import numpy as np
import pytest

from opwright_runtime import errors, override_kernels
from tests.pytorch.libraries import compiled, exported, library, output_shapes

torch = pytest.importorskip("torch")

SPECS = """\
name: Same
inputs: {x: {dtype: T}}
outputs: {y: {dtype: T, shape: x.shape}}
attrs: {T: {type: dtype}}
kernel: calls_kernels:same
---
name: Old
extends: Same
deprecated: {note: Use Same.}
---
name: Show
inputs: {x: {dtype: float32, optional: true}}
outputs: {y: {dtype: float32, shape: []}}
attrs:
  limit: {type: float, default: .inf}
  label: {type: string, default: "it's, (so) -> so"}
  names: {type: list(string), default: [a, b]}
  sizes: {type: list(int), default: [1, -2]}
  weights: {type: list(float), default: [0.5, 1e-7]}
  flags: {type: list(bool), default: [true]}
  kind: {type: dtype, default: int8}
  kinds: {type: list(dtype), default: [float32]}
  shape: {type: shape, default: [2, null]}
  value: {type: number, default: 1}
  maybe: {type: int, optional: true}
  in: {type: bool}
kernel: calls_kernels:show
---
name: Repeat
inputs: {x: {dtype: float32, shape: [N]}}
outputs: {y: {dtype: float32, shape: [times, N]}}
attrs: {times: {type: int, minimum: 0}}
kernel: calls_kernels:repeat
---
name: Swap
inputs: {xs: {dtype: float32, count: N}}
outputs: {ys: {dtype: float32, count: N, shapes: "[x.shape for x in xs][::-1]"}}
attrs: {N: {type: int}}
kernel: calls_kernels:swap
---
name: DoubleAll
inputs: {xs: {dtype: float32, count: N, mutable: true}}
attrs: {N: {type: int}}
kernel: calls_kernels:double_all
---
name: Zeros
inputs: {sizes: {dtype: int64, shape: [R]}}
outputs: {y: {dtype: float32, shape: sizes.value}}
kernel: calls_kernels:zeros
---
name: Positive
inputs: {x: {dtype: float32, shape: [N]}}
outputs:
  values: {dtype: float32, shape: [K]}
  where: {dtype: int64, shape: [K]}
  edges: {dtype: float32, shape: [K + 1]}
dynamic: {K: {maximum: N}}
kernel: calls_kernels:positive
---
name: Halve
inputs: {x: {dtype: float32, shape: [N, C]}}
outputs: {y: {dtype: float32}}
kernel: calls_kernels:halve
shape_function: calls_kernels:halve_shape
---
name: HalveByTable
extends: Halve
shape_function: calls_kernels:halve_by_table
---
name: HalveBroken
extends: Halve
shape_function: calls_kernels:halve_broken
---
name: Shapeless
inputs: {x: {dtype: float32}}
outputs: {y: {dtype: float32}}
kernel: calls_kernels:same
"""
KERNELS = """\
import numpy as np

seen = []

def same(x):
    seen.append(x)
    return x

def show(x, **attrs):
    seen.append(attrs)
    return np.float32(0)

def repeat(x, *, times):
    return np.tile(x, (times, 1))

def swap(xs):
    return xs[::-1]

def double_all(xs):
    for x in xs:
        x *= 2

def zeros(sizes):
    zeros = np.zeros(sizes, np.float32)
    seen.append(zeros.ctypes.data)
    return zeros

def positive(x):
    (where,) = np.nonzero(x > 0)
    return x[where], where, np.zeros(len(where) + 1, np.float32)

def halve(x):
    return x[:, : x.shape[1] // 2]

def halve_shape(x):
    return x.shape[0], x.shape[1] and x.shape[1] // 2

def halve_broken(x):
    return x.shape[0] + 0, misspelt

def halve_by_table(x):
    return x.shape[0], {8: 4, 12: 6}.get(x.shape[1])  # a symbol has no hash
"""
DEFAULTS = {
    "limit": math.inf,
    "label": "it's, (so) -> so",
    "names": ("a", "b"),
    "sizes": (1, -2),
    "weights": (0.5, 1e-7),
    "flags": (True,),
    "kind": "int8",
    "kinds": ("float32",),
    "shape": (2, None),
    "value": 1,
    "maybe": None,
    "in_": True,
}
OTHERS = {
    "limit": -math.inf,
    "label": "é",
    "names": (),
    "sizes": (),
    "weights": (2.0,),
    "flags": (False, True),
    "kind": "bfloat16",
    "kinds": ("bool", "int64"),
    "shape": None,
    "value": 1.0,
    "maybe": 0,
    "in_": False,
}


@pytest.fixture(scope="module")
def ops(tmp_path_factory):
    with library(tmp_path_factory.mktemp("calls"), "calls", SPECS, KERNELS) as ops:
        yield ops


@pytest.fixture
def seen(ops):
    return importlib.import_module("calls_kernels").seen


WAYS = {
    "eager": lambda function, *tensors: function(*tensors),
    "compiled": lambda function, *tensors: compiled(function)(*tensors),
    "exported": lambda function, *xs: exported(function, xs).module()(*xs),
}
every_way = pytest.mark.parametrize("run", WAYS.values(), ids=WAYS)


@pytest.mark.parametrize(
    "dtype", ["bool", "uint16", "float16", "bfloat16", "float8_e5m2", "complex64"]
)
def test_a_kernel_gets_the_tensors_own_memory(ops, seen, dtype):
    x = torch.arange(6).to(getattr(torch, dtype)).reshape(2, 3).T
    y = ops.same(x)
    assert seen[-1].ctypes.data == x.data_ptr() and seen[-1].dtype.name == dtype
    assert y.dtype == x.dtype and y.tolist() == x.tolist()
    assert y.is_contiguous() and y.data_ptr() != x.data_ptr()


def test_a_new_result_is_not_copied(ops, seen):
    assert ops.zeros([2, 3]).data_ptr() == seen[-1]


def test_lazy_conjugates_and_negations(ops):
    x = torch.tensor([1 + 2j]).conj()
    assert ops.same(x).item() == 1 - 2j and ops.same(x.imag).item() == -2


@every_way
@pytest.mark.parametrize("attrs", [{"in_": True}, OTHERS], ids=["defaults", "others"])
def test_every_type_of_attr_arrives_as_it_is_stored(ops, seen, run, attrs):
    run(lambda x: ops.show(x, **attrs), torch.ones(1))
    assert repr(seen[-1]) == repr(DEFAULTS | attrs)


def test_the_operator_has_the_functions_defaults(ops, seen):
    torch.ops.calls.show(None, [2, -1], True)
    assert repr(seen[-1]) == repr(DEFAULTS)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda ops: ops.show(in_=1), "in_ must be True or False, got 1"),
        (lambda ops: ops.show(in_=True, limit=None), "limit must be a float"),
        (lambda ops: ops.show(in_=True, sizes=[1.5]), r"sizes\[0\] must be an int"),
        (lambda ops: ops.show(in_=True, kind="string"), "a dtype that PyTorch has"),
        (lambda ops: ops.repeat([1], times=-1), "times must be at least 0"),
        (lambda ops: ops.repeat([1], times=2**70), "times must fit in"),
        (lambda ops: ops.zeros([2**70]), "sizes must"),
        (lambda ops: ops.same(None), "x must be a tensor, .* got None"),
        (lambda ops: ops.same(np.ones(2)), "convert it with torch.from_numpy"),
        (lambda ops: ops.same(torch.ones(2).to_sparse()), "x must be dense"),
        (lambda ops: ops.swap(torch.ones(2)), "xs must be a list of tensors"),
        (lambda ops: ops.double_all([[1.0]]), "since it is changed in place"),
        (lambda ops: ops.zeros([1.5]), "sizes must be int64, which cannot hold"),
        (lambda ops: ops.halve(torch.ones(2, 2).double()), "x must be float32, got"),
    ],
)
def test_a_mistake_gets_our_error(ops, call, message):
    with pytest.raises(errors.InvalidArgumentError, match=rf"^[A-Z]\w+: .*{message}"):
        call(ops)


def test_another_device_gets_a_clear_error(ops):
    with torch._subclasses.FakeTensorMode():
        x = torch.empty(2, device="cuda")
        with pytest.raises(errors.UnimplementedError, match="Same: no kernel .* cuda"):
            ops.same(x)


@every_way
def test_lists_of_tensors_and_literals(ops, run):
    ys = run(lambda a, b: ops.swap([a, [[1, 2.5]], b]), torch.ones(2), torch.zeros(3))
    assert [y.tolist() for y in ys] == [[0, 0, 0], [[1, 2.5]], [1, 1]]


@every_way
def test_a_list_is_changed_in_place(ops, run):
    def model(a, b):
        ops.double_all([a, b])
        return a + b

    a, b = torch.ones(2), torch.full((2,), 3.0)
    assert run(model, a, b).tolist() == [8, 8] and a.tolist() == [2, 2]


def test_an_int_attr_may_be_a_symbol(ops):
    fast = compiled(lambda x, times: ops.repeat(x, times=times))
    assert fast(torch.ones(2), 3).shape == (3, 2)
    with torch.compiler.set_stance("fail_on_recompile"):
        assert fast(torch.ones(4), 5).shape == (5, 4)


def test_sizes_given_as_numbers_stay_symbols(ops):
    def model(x):
        return ops.zeros([x.shape[0], 2])

    program = exported(model, [torch.ones(3)], [{0: torch.export.Dim("n")}])
    ((rows, columns),) = output_shapes(program)
    assert str(rows).startswith("s") and columns == 2
    assert program.module()(torch.ones(7)).shape == (7, 2)


def test_sizes_given_as_a_tensor_are_dynamic(ops):
    fast = compiled(ops.zeros)
    assert fast(torch.tensor([2, 3])).shape == (2, 3)
    assert fast(torch.tensor([4, 0])).shape == (4, 0)


def test_outputs_share_a_dynamic_size(ops):
    program = exported(ops.positive, [torch.ones(4)])
    (values,), (where,), _ = output_shapes(program)
    assert values.node.expr == where.node.expr
    out = compiled(ops.positive)(torch.tensor([1.0, -1, 3]))
    assert out.where.tolist() == [0, 2] and len(out.edges) == 3


@pytest.mark.parametrize(("name", "prefix"), [("halve", "s"), ("halve_by_table", "u")])
def test_a_shape_function_is_used_where_it_can_be(ops, name, prefix):
    auto = torch.export.Dim.DYNAMIC
    program = exported(getattr(ops, name), [torch.ones(3, 8)], [{0: auto, 1: auto}])
    ((_, columns),) = output_shapes(program)
    assert str(columns).lstrip("(").startswith(prefix)
    assert program.module()(torch.ones(5, 12)).shape == (5, 6)


def test_a_shape_function_that_fails_twice_shows_its_first_error(ops):
    with pytest.raises(NameError, match="misspelt"):
        exported(ops.halve_broken, [torch.ones(3, 8)], [{0: torch.export.Dim.DYNAMIC}])


def test_code_after_a_graph_break_does_not_trace_the_kernel(ops, seen):
    fast = torch.compile(lambda x: ops.same(ops.positive(x).values), backend="eager")
    assert fast(torch.tensor([1.0, -1])).tolist() == [1]
    assert type(seen[-1]) is np.ndarray


def test_an_op_without_a_shape_runs_but_says_why_it_cant_be_traced(ops):
    assert ops.shapeless(torch.ones(2)).tolist() == [1, 1]
    with pytest.raises(errors.UnimplementedError, match="know the rank of y"):
        ops.shapeless(torch.ones(2, device="meta"))


def test_a_deprecated_op_warns_once_at_the_callers_line(ops):
    with pytest.warns(DeprecationWarning, match="Old is deprecated") as caught:
        ops.old(torch.ones(1))
    assert [warning.filename for warning in caught] == [__file__]
    assert compiled(ops.old)(torch.ones(1)).item() == 1


def test_overrides_and_inference_mode(ops):
    with override_kernels({ops.Same: np.negative}), torch.inference_mode():
        assert ops.same(torch.ones(1)).item() == -1
