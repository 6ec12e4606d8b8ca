"""`independent` gives `vmap` one call, and DTensor a way to shard."""

import importlib
import os
import subprocess
import sys

import pytest

from opwright_runtime import errors
from tests.pytorch.libraries import compiled, library

torch = pytest.importorskip("torch")

SPECS = """\
name: Scale
inputs: {x: {dtype: float32, shape: [B..., D]}, weight: {dtype: float32, shape: [D]}}
outputs: {y: {dtype: float32, shape: x.shape}}
independent: [B]
kernel: slicing_kernels:scale
gradient: {"x, weight": "lib.scale_grad(grad(y), x, weight)"}
---
name: ScaleGrad
inputs:
  dy: {dtype: float32, shape: x.shape}
  x: {dtype: float32, shape: [B..., D]}
  weight: {dtype: float32, shape: [D]}
outputs: {dx: {dtype: float32, shape: x.shape}, dweight: {dtype: float32, shape: [D]}}
independent: [B]
kernel: slicing_kernels:scale_grad
---
name: Add
inputs: {x: {dtype: float32, shape: [...]}, y: {dtype: float32, shape: [...]}}
outputs: {z: {dtype: float32, shape: [...]}}
independent: ["..."]
kernel: slicing_kernels:add
gradient: {x: grad(z), y: grad(z)}
---
name: ColumnSums
inputs: {x: {dtype: float32, shape: [R, N]}}
outputs: {y: {dtype: float32, shape: "x.shape[1:]"}}
independent: [R, N]
kernel: slicing_kernels:column_sums
---
name: Bump
inputs: {x: {dtype: float32, shape: [R, N], mutable: true}}
independent: [N]
kernel: slicing_kernels:bump
---
name: Twice
inputs: {x: {dtype: float32, shape: [B...]}}
outputs: {y: {dtype: float32, shape: "x.shape[:1] + (2,) + x.shape[1:]"}}
independent: [B]
kernel: slicing_kernels:twice
---
name: Reverse
inputs: {xs: {dtype: float32, count: K}}
outputs: {y: {dtype: float32, shape: "xs[0].shape"}}
attrs: {K: {type: int, minimum: 1}}
kernel: slicing_kernels:reverse
"""
KERNELS = """\
import numpy as np

shapes = []

def scale(x, weight):
    shapes.append(x.shape)
    return x * weight

def scale_grad(dy, x, weight):
    shapes.append(x.shape)
    return dy * weight, (dy * x).reshape(-1, len(weight)).sum(0)

def add(x, y):
    shapes.append(x.shape)
    return x + y

def column_sums(x):
    shapes.append(x.shape)
    return x.sum(0)

def bump(x):
    shapes.append(x.shape)
    x += np.arange(len(x))[:, None]

def twice(x):
    shapes.append(x.shape)
    return np.stack([x, x + 1], 1)

def reverse(xs):
    shapes.append(xs[0].shape)
    return np.flip(sum(xs))
"""


@pytest.fixture(scope="module")
def ops(tmp_path_factory):
    with library(tmp_path_factory.mktemp("slicing"), "slicing", SPECS, KERNELS) as ops:
        yield ops


def bumped(ops, x):
    x = x + 0
    ops.bump(x)
    return x


# The call, what it equals, the inputs' shapes, their mapped axes, and the kernel's calls.
MAPS = {
    "rows": ("scale", torch.mul, [(5, 3), (3,)], (0, None), 1),
    "a later axis": ("scale", torch.mul, [(2, 3, 5), (3,)], (2, None), 1),
    "an input without it": ("scale", torch.mul, [(2, 3), (5, 3)], (None, 0), 5),
    "an output without it": (
        lambda ops, x, w: ops.scale_grad(x, x, w).dweight,
        lambda x, w: (x * x).sum(0),
        [(5, 2, 3), (3,)],
        (0, None),
        5,
    ),
    "broadcast": ("add", torch.add, [(5, 3), (4, 2, 1)], (0, None), 1),
    "both": ("add", torch.add, [(5,), (2, 5)], (0, 1), 1),
    "a number": (lambda ops, x: ops.add(x, 2), lambda x: x + 2, [(5, 3)], (0,), 1),
    "an empty batch": ("add", torch.add, [(0, 3), (3,)], (0, None), 1),
    "one size": ("column_sums", lambda x: x.sum(0), [(5, 2, 3)], (0,), 1),
    "a fixed axis": ("twice", lambda x: torch.stack([x, x + 1], 1), [(5, 3)], (0,), 5),
    "in place": (bumped, lambda x: x + torch.arange(2)[:, None], [(5, 2, 3)], (0,), 1),
    "a list": (
        lambda ops, x, y: ops.reverse([x, y]),
        lambda x, y: (x + y).flip(0),
        [(5, 3), (3,)],
        (0, None),
        5,
    ),
}


@pytest.mark.parametrize("case", MAPS)
def test_vmap(ops, case):
    call, expected, shapes, dims, count = MAPS[case]
    function = (
        getattr(ops, call) if isinstance(call, str) else lambda *xs: call(ops, *xs)
    )
    tensors = [torch.randn(shape) for shape in shapes]
    seen = importlib.import_module("slicing_kernels").shapes
    seen.clear()
    ours, theirs = (torch.vmap(f, dims)(*tensors) for f in (function, expected))
    torch.testing.assert_close(ours, theirs)
    assert len(seen) == count


def test_vmap_trains_and_compiles(ops):
    x, weight = torch.randn(5, 2, 3), torch.randn(3, requires_grad=True)
    mapped = torch.vmap(ops.scale, (0, None))
    for run in (mapped, compiled(mapped)):
        (slope,) = torch.autograd.grad(run(x, weight).sum(), weight)
        torch.testing.assert_close(slope, x.sum((0, 1)))
    per_sample = torch.vmap(
        torch.func.grad(lambda x, w: ops.scale(x, w).sum(), 1), (0, None)
    )
    torch.testing.assert_close(per_sample(x, weight), x.sum(1))


def test_vmap_within_vmap_and_within_grad(ops):
    x, y = torch.randn(4, 5, 3), torch.randn(5)
    for add in (ops.add, lambda x, y: ops.reverse([x, y.expand(3)]).flip(0)):
        nested = torch.vmap(torch.vmap(add), (0, None))
        torch.testing.assert_close(nested(x, y), x + y[:, None])
    slopes = torch.func.grad(lambda y: torch.vmap(ops.add)(x[0], y).sum())
    assert slopes(y).tolist() == [3] * 5


def test_vmap_reports_a_mistake_in_the_terms_of_one_call(ops):
    with pytest.raises(errors.InvalidArgumentError, match=r"Add: .*\[2\].*\[3\]"):
        torch.vmap(ops.add)(torch.ones(5, 2), torch.ones(5, 3))


SHARDED = """
import sys, torch, torch.distributed as dist
from slicing import torch as ops
from slicing_kernels import shapes
from torch.distributed.tensor import Partial, Replicate, Shard
from torch.distributed.tensor import distribute_tensor, init_device_mesh

dist.init_process_group("gloo", f"file://{sys.argv[2]}", rank=int(sys.argv[1]), world_size=2)
mesh = init_device_mesh("cpu", (2,))
torch.manual_seed(0)
x, weight = torch.randn(4, 6, 8), torch.randn(8)
close = torch.testing.assert_close

def spread(tensor, placement):
    return distribute_tensor(tensor, mesh, [placement])

with torch.inference_mode():
    rows = spread(x[0], Shard(0))
    close(ops.add(rows, rows).full_tensor(), 2 * x[0])

for axis, local in [(0, (2, 6, 8)), (1, (4, 3, 8)), (2, None)]:
    dx, dweight = spread(x, Shard(axis)).requires_grad_(), spread(weight, Replicate())
    shapes.clear()
    y = ops.scale(dx, dweight.requires_grad_())
    slopes = torch.autograd.grad(y, (dx, dweight), y.detach())
    close(y.full_tensor(), x * weight)
    close(slopes[0].full_tensor(), x * weight * weight)
    close(slopes[1].full_tensor(), (x * x * weight).sum((0, 1)))
    if local:
        assert shapes == [local] * 2 and y.placements == (Shard(axis),), shapes
        assert slopes[1].placements == (Partial(),)

rows = spread(x[0], Shard(0))
assert ops.column_sums(rows).placements == (Partial(),)
close(ops.column_sums(rows).full_tensor(), x[0].sum(0))
if torch.__version__ >= "2.9":  # before, register_sharding passes over lists
    close(ops.reverse([rows, rows]).full_tensor(), 2 * x[0].flip(0, 1))
assert ops.add(rows, 1.5).placements == (Shard(0),)
close(ops.add(rows, spread(x[:, :1], Replicate())).full_tensor(), x[0] + x[:, :1])
for axis in (0, 1):
    changed = spread(x[0].clone(), Shard(axis))
    ops.bump(changed)
    close(changed.full_tensor(), x[0] + torch.arange(6)[:, None])
dist.destroy_process_group()
"""


@pytest.mark.slow
def test_dtensor_in_two_processes(ops, tmp_path):
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    environment["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
    command = [sys.executable, "-c", SHARDED]
    ranks = [
        subprocess.Popen([*command, rank, tmp_path / "store"], env=environment)
        for rank in "01"
    ]
    try:
        assert [rank.wait(300) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()
