"""What a call gives: memory of the caller's own, strides, and saved outputs."""

import importlib

import numpy as np
import pytest

from opwright_runtime import Graph, Session, errors
from opwright_runtime.graph import Constant
from tests.pytorch.libraries import compiled, library

torch = pytest.importorskip("torch")

SPECS = """\
name: Table
inputs: {x: {dtype: float32, shape: [N]}}
outputs: {y: {dtype: float32, shape: [N]}}
attrs: {how: {type: string}}
kernel: giving_kernels:table
arrays: torch
---
name: Double
inputs: {x: {dtype: T}}
outputs: {y: {dtype: T, shape: x.shape, layout: x}}
attrs: {T: {type: dtype, choices: [floats]}, in_rows: {type: bool, default: false}}
kernel: giving_kernels:double
arrays: torch
gradient: {x: grad(y) * 2}
---
name: DoubleArray
extends: Double
kernel: giving_kernels:double_array
arrays: numpy
---
name: Normalize
inputs: {x: {dtype: float64, shape: [B..., D]}}
outputs:
  y: {dtype: float64, shape: x.shape}
  scale: {dtype: float64, shape: [B...], saved: true}
kernel: giving_kernels:normalize
arrays: torch
gradient: {x: "(grad(y) - y * lib.total(grad(y) * y)[..., None]) * scale[..., None]"}
---
name: Total
private: true
inputs: {x: {dtype: float64, shape: [B..., D]}}
outputs: {y: {dtype: float64, shape: [B...]}}
kernel: giving_kernels:total
arrays: torch
gradient: {x: "grad(y)[..., None] + 0 * x"}
---
name: Fill
inputs: {x: {dtype: T, mutable: true}}
outputs: {y: {dtype: kind, shape: []}}
attrs: {T: {type: dtype}, kind: {type: dtype}}
kernel: giving_kernels:fill
arrays: torch
"""
KERNELS = """\
import numpy as np
import torch

kept, addresses = [], []

def table(x, *, how):
    y = torch.ones(len(x))
    addresses.append(y.data_ptr())
    keep = {"tensor": y, "view": y[:], "storage": y.untyped_storage(), "nothing": None}
    kept.append(keep.get(how))
    if how == "array":
        kept[-1] = np.ones(len(x), "float32")
        addresses[-1] = kept[-1].ctypes.data
        return torch.from_numpy(kept[-1])
    if how == "base":
        kept[-1] = y
    return y.view(-1) if how in ("base", "fresh view") else y

def double(x, *, in_rows):
    y = (x.contiguous() if in_rows else x) * 2
    addresses.append(y.data_ptr())
    return y

def double_array(x, *, in_rows):
    y = np.multiply(x, 2, order="C" if in_rows else "K")
    addresses.append(y.ctypes.data)
    return y

def normalize(x):
    scale = x.square().sum(-1).rsqrt()
    return x * scale[..., None], scale

def total(x):
    return x.sum(-1)

def fill(x, *, kind):
    x.fill_(1)
    return torch.ones((), dtype=kind)
"""


@pytest.fixture(scope="module")
def ops(tmp_path_factory):
    with library(tmp_path_factory.mktemp("giving"), "giving", SPECS, KERNELS) as ops:
        yield ops


@pytest.fixture
def addresses(ops):
    return importlib.import_module("giving_kernels").addresses


@pytest.mark.parametrize("how", ["tensor", "view", "base", "storage", "array"])
def test_what_a_kernel_keeps_is_copied(ops, addresses, how):
    y = ops.table(torch.zeros(4), how=how)
    assert y.tolist() == [1] * 4 and y.data_ptr() != addresses[-1]
    array = importlib.import_module("giving").table(np.zeros(4, "float32"), how=how)
    assert array.ctypes.data != addresses[-1]


@pytest.mark.parametrize("how", ["nothing", "fresh view"])
def test_what_is_provably_fresh_is_not(ops, addresses, how):
    for x in (torch.zeros(4), torch.zeros(4, requires_grad=True)):
        y = ops.table(x, how=how)
        assert y.data_ptr() == addresses[-1] and y.add_(1).tolist() == [2] * 4


def test_inputs_stay_resizable(ops):
    x = torch.ones(4, dtype=torch.float16)
    ops.double_array(x)
    importlib.import_module("giving").double(x)
    x.untyped_storage().resize_(0)
    with pytest.raises(errors.InvalidArgumentError, match="x has no memory"):
        ops.double_array(x)


@pytest.mark.parametrize("name", ["double", "double_array"])
@pytest.mark.parametrize("in_rows", [False, True])
def test_a_layout_gives_the_strides_of_empty_like(ops, addresses, name, in_rows):
    function, whole = getattr(ops, name), torch.arange(24.0).view(2, 3, 4)
    for x in (
        whole,
        whole.transpose(0, 2),
        whole.transpose(1, 2)[:, ::2],
        whole[:1].mT,
    ):
        y = function(x, in_rows=in_rows)
        assert torch.equal(y, 2 * x) and y.stride() == torch.empty_like(x).stride()
        assert in_rows or y.data_ptr() == addresses[-1]
        assert (
            function(x.to("meta")).stride() == torch.empty_like(x.to("meta")).stride()
        )
    x = whole.transpose(0, 2).requires_grad_()
    torch.library.opcheck(getattr(torch.ops.giving, name), (x, in_rows))


@pytest.mark.slow
def test_inductor_agrees_on_strides_and_leaves_a_kept_result_alone(ops):
    def model(x):
        return ops.double((x + 1).T) + 1, ops.table(x[0], how="tensor") * 3

    y, table = compiled(model, "inductor")(torch.ones(2, 3))
    assert y.tolist() == [[5, 5]] * 3 and table.tolist() == [3] * 3
    assert importlib.import_module("giving_kernels").kept[-1].tolist() == [1] * 3


@pytest.mark.parametrize("wrap", [lambda f: f, compiled], ids=["eager", "compiled"])
def test_a_saved_output_serves_the_formula_and_the_operator_alone(ops, wrap):
    x = torch.tensor([[3.0, 4.0]], dtype=torch.float64, requires_grad=True)
    results = wrap(ops.normalize)(x), x / x.norm()
    torch.testing.assert_close(*results)
    torch.testing.assert_close(*(torch.autograd.grad(y[0, 0], x) for y in results))
    _, scale = torch.ops.giving.normalize(x)
    assert scale.tolist() == [0.2] and not scale.requires_grad
    assert "total" not in ops.__all__


def test_a_second_derivative_never_takes_a_saved_output_for_a_constant(ops):
    x = torch.tensor([3.0, 4.0], dtype=torch.float64, requires_grad=True)
    (slope,) = torch.autograd.grad(ops.normalize(x)[0], x, create_graph=True)
    with pytest.raises(errors.UnimplementedError, match="the saved output scale"):
        slope[0].backward()


def test_numpy_calls_and_graphs_convert_for_a_torch_reference(ops):
    numpy_ops, x = importlib.import_module("giving"), np.array([4.0, 3.0])
    np.testing.assert_allclose(numpy_ops.normalize(x[::-1]), [0.6, 0.8])
    graph = Graph()
    node = numpy_ops.Double(graph, Constant(graph, x))
    assert Session(graph).run([node])[0].tolist() == [8, 6]
    y = numpy_ops.fill(x[:0:-1], kind="bfloat16")
    assert x.tolist() == [4, 1] and y.dtype.name == "bfloat16"
    with pytest.raises(errors.UnimplementedError, match="none holds string"):
        numpy_ops.fill(np.array([b""], object), kind="int8")


def test_a_torch_reference_serves_any_device(ops):
    with torch._subclasses.FakeTensorMode():
        assert ops.double(torch.empty(2, device="cuda")).device.type == "cuda"
