"""Python numbers as inputs: their dtypes, and the graphs that they end up in."""

import importlib
import math

import numpy as np
import pytest

import opwright_tf as numpy_ops
from opwright_runtime import errors
from tests.pytorch.libraries import compiled, exported

torch = pytest.importorskip("torch")
ops = importlib.import_module("opwright_tf.torch")


class Model(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


@pytest.mark.parametrize("wrap", [lambda f: f, compiled], ids=["eager", "compiled"])
@pytest.mark.parametrize(
    ("x", "number"),
    [
        (np.float64(1), 0.1),
        (np.float16(1), 1e10),
        (np.float32(1), -0.0),
        (np.int64(1), 2**62 + 1),
        (np.int8(1), [[-128], [127]]),
        (np.complex64(1), complex(2, -math.inf)),
        (np.float32(1), []),
        (1, 2),
        (1, 2**40),
        (1.5, [2, 1e300]),
    ],
    ids=repr,
)
def test_a_number_gets_the_dtype_and_value_that_it_does_in_numpy(wrap, x, number):
    expected = torch.from_numpy(numpy_ops.add_v2(x, number))
    given = torch.tensor(x) if isinstance(x, np.generic) else x
    found = wrap(lambda x, number: ops.add_v2(x, number))(given, number)
    torch.testing.assert_close(found, expected, rtol=0, atol=0)


@pytest.mark.parametrize("number", [300, 1.5, [[1], [2, 3]], True], ids=repr)
def test_a_number_that_its_dtype_cant_hold_is_refused(number):
    x = torch.ones(1, dtype=torch.int8)
    with pytest.raises(errors.InvalidArgumentError, match="y must be"):
        ops.mul(x, number)


def test_compiled_code_never_wraps_a_number():
    fast, x = compiled(lambda x, n: ops.mul(x, n)), torch.ones(1, dtype=torch.int8)
    assert [fast(x, n).item() for n in (2, 3, 127)] == [2, 3, 127]
    with pytest.raises(Exception, match="cannot hold"):
        fast(x, 300)


CHANGING = {
    "float": lambda x, n: ops.mul(x, n),
    "int": lambda x, n: ops.mul(x, n),
    "list": lambda x, n: ops.mul(x, [n, 2]),
    "beside sizes": lambda x, n: x * ops.fill([2], n),
}


@pytest.mark.parametrize("case", CHANGING)
def test_a_changing_number_compiles_at_most_twice(case):
    fast = torch.compile(CHANGING[case], fullgraph=True, backend="aot_eager")
    x = torch.ones(2, dtype=torch.float64, requires_grad=True)
    for n in range(2, 7):
        n = n if case == "int" else n + 0.1
        with torch.compiler.set_stance("fail_on_recompile" if n >= 4 else "default"):
            assert torch.equal(fast(x, n), CHANGING[case](x, n))


def test_ordinary_numbers_reach_the_ops_own_operator():
    def model(x):
        return ops.sum(ops.mul(ops.add_v2(x, [1, 2]), x.shape[0]), [1])

    program = exported(model, [torch.ones(3, 2)], [{0: torch.export.Dim("n")}])
    targets = [str(node.target) for node in program.graph.nodes]
    assert [name.split(".")[1] for name in targets if "opwright_tf" in name] == [
        *("add_v2", "mul"),
        "_sum_of_literals",
    ]
    assert program.module()(torch.ones(2, 2)).tolist() == [10, 10]


@pytest.mark.slow
def test_onnx_export_needs_one_entry_for_an_op():
    onnx_ops = pytest.importorskip("onnxscript").opset18
    model = Model(lambda x: ops.mul(ops.mul(ops.mul(x, x), 2.5), [1, 2])).eval()
    table = {torch.ops.opwright_tf.mul.default: lambda x, y: onnx_ops.Mul(x, y)}
    x = torch.tensor([2.0, 3.0])
    program = torch.onnx.export(
        model, (x,), dynamo=True, custom_translation_table=table
    )
    assert program(x)[0].tolist() == [10, 45]


@pytest.mark.slow
def test_aot_inductor(tmp_path):
    def model(x):
        padded = ops.pad(ops.mul(x, 2.0), [[0, 0], [1, 0]])
        stacked = ops.concat_v2([[[1.0, 2]], x], 0)
        sums = ops.squeeze(ops.sum(padded, [1], keep_dims=True), axis=[])
        return sums, stacked, ops.range(0.5, 2.0, 1.0), ops.top_kv2(x, 1).values

    x, path = torch.ones(2, 2), str(tmp_path / "model.pt2")
    program = torch.export.export(Model(model), (x,))
    torch._inductor.aoti_compile_and_package(program, package_path=path)
    torch.testing.assert_close(torch._inductor.aoti_load_package(path)(x), model(x))


@pytest.mark.parametrize("axes", [[0], torch.tensor([0])], ids=["list", "tensor"])
def test_torch_func_reads_axes(axes):
    slopes = torch.func.grad(lambda x: ops.mean(x, axes) ** 2)
    assert slopes(torch.ones(2)).tolist() == [1, 1]
    assert torch.vmap(slopes)(torch.ones(3, 2)).tolist() == [[1, 1]] * 3


@pytest.mark.parametrize(
    "call",
    [
        lambda x: ops.reshape(x, [-1, 1]),
        lambda x: ops.mul(x, x.sum()),
        lambda x: ops.mean(ops.concat_v2([x, x], 0), [0]),
        lambda x: ops.gather_v2(ops.expand_dims(x, 0), [0], 0),
    ],
)
def test_gradients_of_a_size_that_depends_on_data(call):
    x = torch.tensor([1.0, -1, 3], requires_grad=True)
    results = compiled(lambda x: call(x[x > 0]))(x), call(x[x > 0])
    torch.testing.assert_close(*(torch.autograd.grad(y.sum(), x) for y in results))
