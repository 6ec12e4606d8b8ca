"""Holds the verdict on an edit against what happens to a graph saved before it."""

import pickle

import numpy as np
import pytest

import opwright_models as models
from opwright_runtime import Graph, Session
from opwright_runtime.errors import OpError
from tests.workspace import Workspace

INT = "{type: int, minimum: 0}"
FLOAT = "{type: dtype, choices: [float32]}"


def op(n="N", m="M", t="T", z="z: {dtype: float32}", a="a: {type: int}", more=""):
    return f"""\
        name: Op
        inputs: {{xs: {{dtype: {t}, count: {n}}}, ys: {{dtype: {t}, count: {m}}}, {more}}}
        outputs: {{{z}}}
        attrs: {{{n}: {INT}, {m}: {INT}, {t}: {FLOAT}, {a}}}
        kernel: kernels:op
        """


KERNEL = "def op(xs, ys, *more, **attrs):\n    return sum(xs) - sum(ys) + sum(attrs.values())"
FILE = """
node { name: "call" op: "PartitionedCall"
       attr { key: "f" value { func { name: "f" } } }
       attr { key: "Tin" value { list {} } }
       attr { key: "Tout" value { list { type: DT_FLOAT } } } }
library { function {
  signature { name: "f" output_arg { name: "result" type: DT_FLOAT } }
  node_def { name: "c" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
             attr { key: "value" value { tensor { dtype: DT_FLOAT float_val: 2 } } } }
  node_def { name: "op" op: "Op" input: ["c:output:0", "c:output:0", "c:output:0"]
             attr { key: "N" value { i: 2 } } attr { key: "M" value { i: 1 } }
             attr { key: "T" value { type: DT_FLOAT } } attr { key: "a" value { i: 5 } } }
  ret { key: "result" value: "op:z:0" }
} }
"""
OPTIONAL = "w: {dtype: float32, optional: true}"
EDITS = {
    "a dtype attr is renamed": (op(t="U"), True),
    "one count is renamed": (op(n="K"), True),
    "an optional input is added": (op(more=OPTIONAL), True),
    "an attr keeps an alias": (op(a="b: {type: int, aliases: [a]}"), True),
    "an attr keeps only its keyword": (op(a="b: {type: int, python_name: a}"), False),
    "two counts are renamed": (op(n="K", m="L"), False),
    "the counts change places": (op(n="M", m="N"), False),
    "a count is renamed beside an optional input": (op(n="K", more=OPTIONAL), False),
    "an output is renamed": (op(z="r: {dtype: float32, python_name: z}"), False),
}


def library(workspace, spec):
    workspace.write("specs/Op.yaml", spec)
    workspace.write("kernels.py", KERNEL)
    return workspace.library()


@pytest.mark.filterwarnings("ignore:.*the op has no attr")
@pytest.mark.parametrize(("edited", "is_harmless"), EDITS.values(), ids=EDITS)
def test_an_edit_breaks_if_a_file_no_longer_runs(workspace, edited, is_harmless):
    import opwright_tf

    dialects = [library(workspace, edited), opwright_tf]
    workspace.write("old/Op.yaml", op())
    assert workspace.run("diff", "old", "specs").status == (not is_harmless)
    try:
        graph = models.load(workspace.write("graph.pbtxt", FILE), dialects=dialects)
        (result,) = Session(graph).run(["call"])
    except OpError:
        result = None
    assert (result == 2 + 2 - 2 + 5) == is_harmless


def test_a_pickle_runs_after_an_optional_input_is_added(tmp_path):
    with Workspace(tmp_path / "old") as workspace:
        graph, two = Graph(), np.float32(2)
        library(workspace, op()).Op(graph, [two, two], [two], a=5, name="op")
        saved = pickle.dumps(graph)
    with Workspace(tmp_path / "new") as workspace:
        library(workspace, op(more=OPTIONAL))
        assert Session(pickle.loads(saved)).run(["op"]) == [7]
