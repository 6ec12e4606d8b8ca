"""Imported ONNX ops, with values worked out by hand from ONNX's schemas."""

import gc
import importlib
import sys
import weakref

import numpy as np
import pytest
from ml_dtypes import bfloat16

from opwright_kernels.onnx import on_onnxruntime
from opwright_runtime import Graph, Session, errors
from tests.workspace import Workspace

f, d, i = np.float32, np.float64, np.int64


def ramp(*shape, dtype=f):
    return np.arange(np.prod(shape)).reshape(shape).astype(dtype)


def ones(*shape, dtype=f):
    return np.ones(shape, dtype)


NORM = [f([[10], [20]]), f([1]), f([1]), f([0]), f([4])]
RNN = [ones(2, 1, 1), ones(1, 1, 1), ones(1, 1, 1)]
ROW = f([[[[1, 2]]]])
SAME = {"auto_pad": "SAME_UPPER"}

RESULTS = [
    # The reference runs another version's code, or has a fault.
    ("Softmax 11", [ones(1, 2, 2)], {}, np.full((1, 2, 2), 0.25)),
    ("Softmax 13", [ones(1, 2, 2)], {}, np.full((1, 2, 2), 0.5)),
    ("LogSoftmax 1", [ones(1, 2, 2)], {}, np.full((1, 2, 2), -np.log(4))),
    ("Hardmax 11", [ramp(1, 2, 2)], {}, [[[0, 0], [0, 1]]]),
    ("BatchNormalization 7", NORM, {"epsilon": 0}, [[6], [11]]),
    ("BatchNormalization 9", NORM, {"epsilon": 0}, [[6], [11]]),
    ("RoiAlign 10", [ramp(1, 1, 4, 4), f([[1, 1, 3, 3]]), i([0])], {}, [[[[10]]]]),
    ("Unsqueeze 11", [ones(2)], {"axes": [2, 0]}, ones(1, 2, 1)),
    ("Resize 10", [ROW, f([1, 1, 1, 2])], {}, [[[[1, 1, 2, 2]]]]),
    ("Upsample 7", [ROW], {"scales": [1, 1, 1, 2]}, [[[[1, 1, 2, 2]]]]),
    ("Dropout 7", [f([1, 2])], {}, [1, 2]),
    ("RNN 22", [*RNN, None, np.int32([1])], {}, [[[[np.tanh(1)]]], [[[0]]]]),
    ("RNN 14", RNN, {"clip": 0.5}, np.full((2, 1, 1, 1), np.tanh(0.5))),
    ("RNN 7", RNN, {"activations": ["Relu"]}, [[[[1]]], [[[2]]]]),
    # Before opset 7.
    ("Add 6", [ones(2, 2), f([1, 2])], {"broadcast": 1, "axis": 0}, [[2, 2], [3, 3]]),
    ("Add 6", [ones(1, 2, 1), f([1, 2])], {"broadcast": 1, "axis": 1}, [[[2], [3]]]),
    ("Add 1", [ones(2, 2), f([1, 2])], {"broadcast": 1}, [[2, 3], [2, 3]]),
    ("Less 1", [ones(2, 1), f([1, 2])], {"broadcast": 1, "axis": 0}, [[0], [1]]),
    ("PRelu 6", [-ones(1, 2, 2), f([1, 2])], {}, [[[-1, -1], [-2, -2]]]),
    ("BatchNormalization 6", NORM, {"epsilon": 0, "is_test": 1}, [[6], [11]]),
    ("AveragePool 1", [ones(1, 1, 1)], {"kernel_shape": [2], **SAME}, [[[1]]]),
    # A deprecated version.
    ("Upsample 10", [ROW, f([1, 1, 1, 2])], {}, [[[[1, 1, 2, 2]]]]),
    # onnxruntime lacks the call.
    ("Add 13", [ramp(2, dtype=bfloat16)] * 2, {}, [0, 2]),
    ("HardSwish 14", [d([-4, 1, 4])], {}, [0, 2 / 3, 4]),
    ("Gelu 20", [d([0, 9])], {}, [0, 9]),
    ("Cast 13", [f([1.5])], {"to": 16}, [1.5]),
    ("CastLike 24", [f([1.5]), ones(1, dtype=bfloat16)], {}, [1.5]),
    ("Conv 11", [ramp(1, 1, 3, dtype=d), ones(1, 1, 2, dtype=d)], {}, [[[1, 3]]]),
    ("RNN 14", [ones(1, 1, 1), *RNN[1:]], {"layout": 1}, [[[[np.tanh(1)]]]]),
    # onnxruntime is wrong, inexact or would crash.
    ("Bernoulli 15", [f([0, 1])], {}, [0, 1]),
    (
        "AveragePool 19",
        [ramp(1, 1, 3)],
        {"kernel_shape": [2], "dilations": [2], **SAME},
        [[[1, 1, 1]]],
    ),
    ("ReduceSum 13", [i([2**60, 1])], {}, i([2**60 + 1])),
    ("Pow 15", [i([3]), i([39])], {}, i([3**39])),
    ("ReduceMax 13", [f([1, np.nan, 0])], {}, [np.nan]),
]

DOUBLE_RNN = [each.astype(d) for each in RNN]
REFUSALS = [
    ("Hardmax 11", [ones(1, 2, 2, dtype=d)], {}, "lacks this version"),
    ("RNN 14", [*DOUBLE_RNN, None, np.int32([1])], {}, "ignores sequence_lens"),
    ("RNN 14", DOUBLE_RNN, {"clip": 0.5}, "ignores clip"),
    ("RNN 14", RNN, {"layout": 1, "activations": ["Relu"]}, "ignores activations"),
    ("MaxPool 22", [ones(1, 1, 2, dtype=bfloat16)], {"kernel_shape": [2]}, "indices"),
    (
        "MaxPool 12",
        [ones(1, 1, 5)],
        {"kernel_shape": [2], "dilations": [2], **SAME},
        "",
    ),
    ("ConvTranspose 11", [ones(2, 2, 1, dtype=d)] * 2, {"group": 2}, "groups"),
    ("BatchNormalization 6", NORM, {}, "is_test"),
    ("Dropout 6", [ones(2)], {}, "is_test"),
    ("GridSample 20", [ones(1, 1, 2, 2, dtype=i), ones(1, 1, 1, 2)], {}, "integers"),
    ("Cast 1", [ones(2)], {"to": "INT32"}, "lacks this version"),
    ("OneHot 9", [i([-1]), i(2), f([0, 1])], {}, "negative indices"),
]


@pytest.fixture(scope="module")
def ops(tmp_path_factory):
    names = {row[0].split()[0] for row in (*RESULTS, *REFUSALS)}
    names |= {"RandomUniform", "RandomNormalLike", "Elu", "Div", "TfIdfVectorizer"}
    with Workspace(tmp_path_factory.mktemp("onnx")) as workspace:
        options = ("--every-opset", "--kernels", "--opset", 24, "--out", "specs")
        only = (f"--only={name}" for name in names)
        run = workspace.run("import", "onnx", *options, *only)
        assert run.status == 0, run.output
        yield workspace.library("onnx_kernel_ops")


def call(ops, case, inputs, attrs):
    name, version = case.split()
    if name == "RNN":
        attrs = {"hidden_size": 1, **attrs}
    result = getattr(getattr(ops, f"v{version}").raw_ops, name)(*inputs, **attrs)
    return result[0] if isinstance(result, tuple) else result


def label(value):
    return value if isinstance(value, str) else ""


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(("case", "inputs", "attrs", "wanted"), RESULTS, ids=label)
def test_result(ops, case, inputs, attrs, wanted):
    result = call(ops, case, inputs, attrs)
    assert result.shape == np.shape(wanted)
    if result.dtype == i:
        assert result.tolist() == wanted.tolist()
    else:
        np.testing.assert_allclose(result.astype(d), wanted, rtol=1e-5)


@pytest.mark.parametrize(("case", "inputs", "attrs", "reason"), REFUSALS, ids=label)
def test_a_call_that_nothing_gets_right_is_refused(ops, case, inputs, attrs, reason):
    message = f"nothing runs this call of version {case.split()[1]}.*{reason}"
    with pytest.raises(errors.UnimplementedError, match=message):
        call(ops, case, inputs, attrs)


def test_max_pool_counts_indices_over_the_whole_input(ops):
    _, indices = ops.max_pool(ramp(1, 2, 2, 2), kernel_shape=[2, 2])
    assert indices.tolist() == [[[[3]], [[7]]]]


def test_training_gives_running_statistics_and_keeps_the_inputs(ops):
    inputs = [each.copy() for each in NORM]
    attrs = {"epsilon": 0, "momentum": 0.5, "training_mode": 1}
    results = ops.batch_normalization(*inputs, **attrs)
    assert [each.tolist() for each in results] == [[[0], [2]], [7.5], [14.5]]
    assert [each.tolist() for each in inputs] == [each.tolist() for each in NORM]


def test_old_broadcasting_must_be_asked_for_and_fit(ops):
    with pytest.raises(errors.InvalidArgumentError, match="broadcast is 0"):
        ops.v6.add(ones(2, 2), ones(2))
    with pytest.raises(errors.InvalidArgumentError, match="from axis 0 on"):
        ops.v6.add(ones(1, 2), ones(2), broadcast=1, axis=0)


def test_calls_that_would_crash_onnxruntime(ops):
    with np.errstate(all="ignore"):
        quotient = ops.div(np.int32([-(2**31), 6]), np.int32([-1, 2]))
    assert quotient[1] == 3
    grams = {"min_gram_length": 1, "max_gram_length": 1, "max_skip_count": 0}
    pool = {"pool_int64s": [5, 6], "ngram_counts": [0], "ngram_indexes": [0]}
    with pytest.raises(errors.InvalidArgumentError, match="IndexError"):
        ops.tf_idf_vectorizer(i([6]), mode="TF", **grams, **pool)


RANDOM_NODES = {
    "onnxruntime": lambda ops, g: ops.v1.RandomUniform(g, shape=[64], seed=1),
    "reference": lambda ops, g: ops.v22.Bernoulli(g, ones(64) / 2, seed=1),
    "dropout": lambda ops, g: ops.Dropout(g, ones(64), f(0.5), True, seed=1),
}


@pytest.mark.parametrize("make_node", RANDOM_NODES.values(), ids=RANDOM_NODES)
def test_a_seed_gives_one_sequence_in_each_session(ops, make_node):
    graph = Graph()
    output = make_node(ops, graph).outputs[0]
    first, second = Session(graph), Session(graph)
    drawn = [first.run(output)[0].tolist() for _ in range(2)]
    assert drawn[0] != drawn[1]
    for wanted in drawn:
        on_onnxruntime._start_once.cache_clear()
        assert second.run(output)[0].tolist() == wanted


def test_a_seeded_sequence_goes_on_across_shapes(ops):
    first = ops.v1.random_normal_like(ones(4), seed=2)
    assert first.tolist() != ops.v1.random_normal_like(ones(1, 4), seed=2)[0].tolist()


def test_ops_without_a_seed_are_independent(ops):
    first, second = (ops.v1.random_uniform(shape=shape) for shape in ([8], [1, 8]))
    assert first.tolist() != second[0].tolist()


def test_sessions_serve_every_size_and_are_bounded_in_number(ops, monkeypatch):
    start, sessions = on_onnxruntime.onnxruntime.InferenceSession, []

    def recording(*arguments, **options):
        session = start(*arguments, **options)
        sessions.append(weakref.ref(session))
        return session

    monkeypatch.setattr(on_onnxruntime.onnxruntime, "InferenceSession", recording)
    for size in range(1, 9):
        ops.elu(ones(size), alpha=0.125)
    assert len(sessions) == 1
    for alpha in range(200):
        assert ops.elu(f([-np.inf]), alpha=alpha).tolist() == [-alpha]
    gc.collect()
    assert sum(each() is not None for each in sessions) == 128


def test_an_older_onnx_is_refused(monkeypatch):
    monkeypatch.delitem(sys.modules, "opwright_kernels.onnx_reference", raising=False)
    monkeypatch.setattr("onnx.__version__", "1.17.0")
    with pytest.raises(ImportError, match="onnx 1.17.0 is too old"):
        importlib.import_module("opwright_kernels.onnx_reference")
