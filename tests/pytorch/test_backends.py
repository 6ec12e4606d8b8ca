"""Back ends that take tensors: Python functions, and operators that exist already."""

import importlib

import pytest

from opwright_runtime import errors, use_backend
from tests.pytorch.libraries import compiled, exported, library

torch = pytest.importorskip("torch")

SPECS = """\
name: Scale
inputs: {x: {dtype: T, values: {minimum: 0}}}
outputs: {y: {dtype: T, shape: x.shape}}
attrs: {T: {type: dtype, choices: [floats]}, factor: {type: float, default: 2}}
kernel: linked_kernels:on_numpy
backends:
  gpu: {kernel: "linked_kernels:never", arrays: torch, device: cuda}
  tensors: {kernel: "linked_kernels:on_tensors", arrays: torch, when: x.rank > 1}
gradient: {x: grad(y) * factor}
---
name: Wrong
inputs: {x: {dtype: float32}}
outputs: {y: {dtype: float32, shape: x.shape}}
attrs: {how: {type: string}}
backends: {tensors: {kernel: "linked_kernels:wrong", arrays: torch}}
---
name: AddTensor
inputs: {self: {dtype: A}, other: {dtype: B}}
outputs: {result: {dtype: R}}
attrs:
  A: {type: dtype}
  B: {type: dtype}
  R: {type: dtype, optional: true}
  alpha: {type: number, default: 1}
backends: {aten: {torch_op: "aten::add.Tensor"}}
---
name: Fill
inputs: {target: {dtype: float32, mutable: true}}
attrs: {number: {type: number, minimum: 0}}
backends: {aten: {torch_op: "aten::fill_.Scalar"}}
---
name: Root
inputs: {x: {dtype: float32, values: {minimum: 0}}}
outputs: {y: {dtype: float32}}
backends: {aten: {torch_op: "aten::sqrt"}}
---
name: Triple
inputs: {x: {dtype: float64, shape: [N]}}
outputs: {y: {dtype: float64, shape: [N]}}
backends: {extension: {torch_op: "linked_extension::bare"}}
gradient: {x: grad(y) * 3}
---
name: OwnGradient
extends: Triple
backends: {extension: {torch_op: "linked_extension::with_gradient"}}
---
name: Keyless
extends: Triple
backends: {extension: {torch_op: "linked_extension::keyless"}}
---
name: KeylessWithoutFormula
extends: Keyless
gradient: null
---
name: Composite
extends: KeylessWithoutFormula
backends: {extension: {torch_op: "linked_extension::composite"}}
---
name: Interpreted
extends: Scale
backends: {gpu: {kernel: "linked_kernels:on_tensors"}, tensors: null}
---
name: Search
inputs: {x: {dtype: int64, values: {sorted: true, unique: true, minimum: 0, also: -1}}}
outputs: {y: {dtype: int64, shape: x.shape}}
backends: {aten: {torch_op: "aten::neg"}}
---
name: Ones
inputs: {sizes: {dtype: int64, shape: [R]}}
outputs: {y: {dtype: float32, shape: sizes.value}}
kernel: linked_kernels:ones
arrays: torch
---
name: Missing
extends: Triple
backends: {extension: {torch_op: "linked_extension::missing"}}
---
name: Unmatched
extends: Triple
backends: {extension: {torch_op: "aten::add.Tensor"}}
"""
KERNELS = """\
import torch

seen = []

def on_numpy(x, *, factor):
    seen.append(x)
    return x * factor

def on_tensors(x, *, factor, T):
    assert T is x.dtype
    seen.append(x)
    return x if factor == 1 else x * factor

def ones(sizes):
    return torch.ones(sizes.tolist())

def never(x, *, factor):
    raise AssertionError

def wrong(x, *, how):
    return {"shape": x[1:], "dtype": x.double(), "array": x.numpy()}[how]

extension = torch.library.Library("linked_extension", "FRAGMENT")
for name in ("bare", "with_gradient"):
    extension.define(f"{name}(Tensor input) -> Tensor")
    extension.impl(name, lambda x: torch.from_numpy(x.detach().numpy() * 3), "CPU")
# As C++'s m.def("name", &function) registers one: with no dispatch key.
extension.define("keyless(Tensor input) -> Tensor")
extension.impl("keyless", lambda x: torch.from_numpy(x.detach().numpy() * 3), "")
extension.define("composite(Tensor input) -> Tensor")
extension.impl("composite", lambda x: x * 3, "")
# Not the true gradient, so that a test can tell whose formula ran.
torch.library.register_autograd(
    "linked_extension::with_gradient", lambda ctx, grad: grad * 100, lib=extension
)
"""


@pytest.fixture(scope="module")
def ops(tmp_path_factory):
    with library(tmp_path_factory.mktemp("linked"), "linked", SPECS, KERNELS) as ops:
        importlib.import_module("linked_kernels")
        yield ops


@pytest.fixture
def seen(ops):
    return importlib.import_module("linked_kernels").seen


def test_the_first_back_end_that_fits_runs(ops, seen):
    x = torch.ones(2, 3).T
    assert ops.scale(x).tolist() == [[2, 2]] * 3 and seen[-1] is x
    assert ops.scale(x[0]).tolist() == [2, 2] and not torch.is_tensor(seen[-1])
    with use_backend("reference"):
        assert ops.scale(x).tolist() == [[2, 2]] * 3 and not torch.is_tensor(seen[-1])
    assert ops.scale([[1.5]]).tolist() == [[3]] and torch.is_tensor(seen[-1])


@pytest.mark.parametrize("factor", [1.0, 2.0])
def test_a_back_ends_result_is_new_and_contiguous(ops, factor):
    x = torch.ones(2, 3, requires_grad=True)
    torch.library.opcheck(torch.ops.linked.scale, (x, factor))
    torch.library.opcheck(torch.ops.linked.scale, (x.detach().T, factor))


def test_a_back_end_for_a_device_lets_calls_there_be_traced(ops):
    with torch._subclasses.FakeTensorMode():
        assert ops.scale(torch.empty(2, device="cuda")).device.type == "cuda"


def test_values_are_checked_on_every_call(ops):
    ops.scale(torch.ones(2, 2))
    with pytest.raises(errors.InvalidArgumentError, match="at least 0, got -1"):
        ops.scale(-torch.ones(2, 2))
    with pytest.raises(errors.InvalidArgumentError, match="at least 0, got -1"):
        ops.root(-torch.ones(2))
    with pytest.raises(RuntimeError, match="an element of x is out of bounds"):
        compiled(ops.root)(-torch.ones(2))


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ("shape", r"shape \[2\] for y, got \[1\]"),
        ("dtype", "float32 for y, got float64"),
        ("array", "tensors, got ndarray"),
    ],
)
def test_a_result_is_held_to_the_spec(ops, how, message):
    with pytest.raises(errors.InternalError, match=f"Wrong: .* must return {message}"):
        ops.wrong(torch.ones(2), how=how)


def test_an_existing_operator_brings_its_own_fake_kernel_and_gradient(ops):
    def model(x, y):
        return ops.add_tensor(x, y, alpha=3)

    x, y = torch.ones(2, 3), torch.ones(3, dtype=torch.float64, requires_grad=True)
    for run in (model, compiled(model), exported(model, [x, y]).module()):
        assert torch.autograd.grad(run(x, y).sum(), y)[0].tolist() == [6, 6, 6]
    with torch.inference_mode():
        assert compiled(model)(x, y).tolist() == [[4, 4, 4]] * 2
    assert model(x.to("meta"), y.to("meta")).dtype == torch.float64


def test_an_existing_operator_in_place_with_other_names(ops):
    def model(x):
        ops.fill(x, number=2)
        return x + 1

    for run in (model, compiled(model)):
        x = torch.zeros(2)
        assert run(x).tolist() == [3, 3] and x.tolist() == [2, 2]
    with pytest.raises(errors.InvalidArgumentError, match="at least 0, got -1"):
        ops.fill(x, number=-1)


@pytest.mark.parametrize(
    ("name", "slope"),
    [("triple", 3), ("own_gradient", 100), ("keyless", 3), ("composite", 3)],
)
def test_ours_are_added_only_where_it_has_none(ops, name, slope):
    x = torch.ones(2, dtype=torch.float64, requires_grad=True)
    for run in (compiled(getattr(ops, name)), getattr(ops, name)):
        y = run(x)
        assert y.tolist() == [3, 3]
        assert torch.autograd.grad(y.sum(), x)[0].tolist() == [slope, slope]


@pytest.mark.parametrize(
    ("name", "message"),
    [("missing", "import the module that registers it"), ("unmatched", "nor in order")],
)
def test_a_wrong_link_says_what_is_wrong(ops, name, message):
    with pytest.raises(errors.UnimplementedError, match=message):
        getattr(ops, name)([1.0])


@pytest.mark.parametrize("wrap", [lambda f: f, compiled], ids=["eager", "compiled"])
def test_a_keyless_operator_that_autograd_cant_see_never_drops_its_term(ops, wrap):
    x = torch.ones(2, dtype=torch.float64, requires_grad=True)
    y = wrap(lambda x: x + ops.keyless_without_formula(x))(x)
    assert y.tolist() == [4, 4]
    with pytest.raises(errors.UnimplementedError, match="no gradient formula for x"):
        y.sum().backward()


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex128"])
def test_a_number_beside_a_tensor_is_as_in_pytorch(ops, dtype):
    x = torch.ones(2, dtype=getattr(torch, dtype))
    torch.testing.assert_close(ops.add_tensor(x, 0.1), x + 0.1, rtol=0, atol=0)


def test_the_test_device_stands_in_for_others(ops, seen, monkeypatch):
    x = torch.ones(2)
    assert ops.interpreted(x).tolist() == [2, 2] and seen[-1] is not x
    monkeypatch.setenv("OPWRIGHT_TEST_DEVICE", "cpu")
    assert ops.interpreted(x).tolist() == [2, 2] and seen[-1] is x


@pytest.mark.parametrize("wrap", [lambda f: f, compiled], ids=["eager", "compiled"])
def test_order_and_repeats_are_checked_on_tensors(ops, wrap):
    search = wrap(ops.search)
    assert search(torch.tensor([-1, -1, 2])).tolist() == [1, 1, -2]
    for values in ([-2, 1, 2], [0, 2, 1], [0, 1, 1]):
        with pytest.raises((errors.InvalidArgumentError, RuntimeError), match="x"):
            search(torch.tensor(values))


def test_a_check_that_read_values_is_not_used_for_others(ops):
    for sizes in ([2, 3], [4, 1], [2, 3]):
        assert (
            [*ops.ones(torch.tensor(sizes)).shape] == [*ops.ones(sizes).shape] == sizes
        )
    with pytest.raises(RuntimeError, match="data-dependent"):
        ops.ones(torch.tensor([2, 3], device="meta"))
