import shutil
import subprocess
import sys

import numpy as np
import pytest

import opwright_models as models
import opwright_tf as ops
from opwright_runtime import Graph
from tests.models.building import FLOAT, X, node, op_counts


@pytest.fixture
def run(workspace):
    """Runs `opwright graph ...` beside a graph of y = relu((x @ w) * 10), and an x."""
    graph = Graph()
    x = ops.Placeholder(graph, dtype="float32", shape=[None, 2], name="x")
    dense = ops.MatMul(graph, ops.Identity(graph, x), [[1, 2], [3, -4]])
    ops.Relu(graph, ops.Mul(graph, dense, 10), name="y")
    models.save(graph, "m.pb")
    np.save("x.npy", np.float32([[1, 1]]))
    return lambda line: workspace.run("graph", *line.split())


def test_show(run):
    assert run("show m.pb").lines[:7] == [
        "7 nodes, 5 parameters (20 bytes)",
        "Inputs:",
        "  x:0  float32[?, 2]  Placeholder",
        "Likely outputs:",
        "  y:0  float32[?, 2]  Relu",
        "Ops:",
        "  Const        2",
    ]


def test_show_lists_missing_ops_and_prints_warnings(run, workspace):
    text = (
        X + node("a\\033", "Decode", "x") + node("y", "Neg", "x", T=FLOAT, new="i: 1")
    )
    workspace.write("m.pbtxt", text)
    status, output = run("show m.pbtxt")
    assert status == 0 and output.endswith("Missing ops:\n  Decode  1\n")
    assert output.startswith("m.pbtxt:1:1: graph-file warning: node 'y' (Neg): the op")
    assert "a\\x1b:0" in output


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_show_draws(run, workspace):
    assert run("show m.pb --svg m.svg").status == 0
    assert ">MatMul</text>" in (workspace.root / "m.svg").read_text()


def test_show_says_that_dot_is_missing(run, monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = run("show m.pb --svg m.svg")
    assert result.status == 1 and "needs Graphviz's `dot`" in result.lines[-1]


def test_optimize_reports_each_pass_and_verifies(run):
    result = run("optimize m.pb --out small.pb --verify --feed x.npy")
    assert result.lines == [
        "Passes:",
        "  remove_identities  7  ->  6",
        "  fold_batch_norms   6  ->  6",
        "  prune              6  ->  4",
        "Nodes: 7 -> 4",
        "Largest difference:",
        "  y:0  0  in values up to 40",
        "Wrote small.pb",
    ]
    assert op_counts(models.load("small.pb")) == {"MatMul": 1, "Relu": 1}
    assert run("optimize m.pb --out small.pb --verify --input Identity").status == 0


def test_a_graph_that_fails_verification_is_not_saved(run, workspace):
    graph = Graph()
    ops.RandomUniform(graph, [100], dtype="float32", name="noise")
    models.save(graph, "noise.pb")
    result = run("optimize noise.pb --out small.pb --verify")
    assert result.status == 1 and "graph-verify 'noise:0' differs by" in result.output
    assert not (workspace.root / "small.pb").exists()


@pytest.mark.parametrize("feed", ["x.npy", "x=x.npy", "x:0=x.npy", "feeds.npz"])
def test_run(run, feed):
    np.savez("feeds.npz", x=np.load("x.npy"))
    result = run(f"run m.pb --feed {feed} --out y.npz --profile")
    assert result.lines[:3] == ["Results:", "  y:0  float32[1, 2]", "Wrote y.npz"]
    profiled = {line.split()[0] for line in result.lines[4:]}
    assert profiled >= {"MatMul", "Mul", "Relu"}
    with np.load("y.npz") as results:
        assert results["y:0"].tolist() == [[40, 0]]


@pytest.mark.parametrize(
    "dtype, array", [("string", np.array([b"a", b"bc"])), ("bfloat16", np.float32([3]))]
)
def test_dtypes_that_numpy_files_lack(run, dtype, array):
    graph = Graph()
    ops.Identity(graph, ops.Placeholder(graph, dtype=dtype), name="file")
    models.save(graph, "m.pb")
    np.save("x.npy", array)
    assert run("run m.pb --feed x.npy --out y.npz").status == 0
    with np.load("y.npz") as results:
        np.testing.assert_array_equal(results["file:0"], array, strict=True)


def test_a_users_dialect(run, workspace):
    workspace.add_scale_shift()
    workspace.generate("--package", "my_ops")
    scale = node("scale", "Placeholder", dtype=FLOAT)
    workspace.write("m.pbtxt", X + scale + node("y", "ScaleShift", "x", "scale"))
    np.savez("feeds.npz", x=np.float32([[1, 2]]), scale=np.float32([3, 4]))
    result = run("run m.pbtxt --dialect my_ops --feed feeds.npz")
    assert result.lines == ["Results:", "  y:0  float32[1, 2]"]


@pytest.mark.parametrize(
    "line, message",
    [
        ("show no.pb", "no.pb:1:1: io there is no such file"),
        ("show bad.pbtxt", "bad.pbtxt:2:2: graph-file not a valid text GraphDef"),
        ("show m.pb --dialect no_ops", "m.pb:1:1: graph-dialect can't import the"),
        ("show m.pb --svg m.pb", "m.pb:1:1: io this is the graph file"),
        ("run m.pb", "m.pb:1:1: graph node 'x' (Placeholder): it must be fed"),
        ("run m.pb --output Matmul", "no node 'Matmul'; did you mean 'MatMul'?"),
        ("run m.pb --feed no.npy", "no.npy:1:1: io No such file"),
        ("run m.pb --feed m.pb", "m.pb:1:1: graph-feed this is not a .npy or .npz"),
        ("run m.pb --feed pickled.npy", "or holds pickled objects"),
        ("run m.pb --feed cut.npy", "cut.npy:1:1: graph-feed the file is damaged"),
        ("run m.pb --feed cut.npz", "cut.npz:1:1: graph-feed the file is damaged"),
        ("run m.pb --feed wide.npy", "must be float32, got float64"),
        ("run m.pb --feed x.npy --feed x=x.npy", "'x:0' is fed twice"),
        ("run m.pb --feed x.npy --out no/y.npz", "no/y.npz:1:1: io can't be written"),
        ("optimize open.pbtxt --out o.pb --verify", "give --feed x:0=FILE.npy"),
    ],
)
def test_a_mistake_gets_one_line(run, workspace, line, message):
    workspace.write("bad.pbtxt", "node {\n nme: 'x' }")
    workspace.write("open.pbtxt", X)
    workspace.write("cut.npy", (workspace.root / "x.npy").read_bytes()[:-1])
    workspace.write("cut.npz", b"PK\x03\x04")
    np.save("pickled.npy", np.array([{}]))
    np.save("wide.npy", np.ones((1, 2)))
    result = run(line)
    assert result.status == 1 and message in result.lines[-1]


@pytest.mark.parametrize("command", ["run m.pb", "optimize m.pb --verify"])
def test_a_feed_is_never_saved_over(run, command):
    status, output = run(f"{command} --feed x=x.npy --out ./x.npy")
    assert (status, output) == (
        1,
        "x.npy:1:1: io this is the feed file; name another\n",
    )
    assert np.load("x.npy").tolist() == [[1, 1]]


def test_the_command_line_needs_no_bundled_library(run):
    code = (
        "import sys; sys.modules['opwright_tf'] = None; "
        "from opwright.cli import main; main(['graph', 'show', 'm.pb'])"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stderr.endswith("is missing; run `opwright generate`\n")
