"""The package of a library with versions."""

import copy
import json
import pickle
import shutil
import subprocess
import sys

import pytest

from opwright_runtime import Graph, Session, errors, testing, vjp
from tests.generator.versions.library import (
    SPECS,
    write_library,
    write_library_with_gradients,
    write_specs,
)
from tests.workspace import REPOSITORY


@pytest.fixture
def ops(workspace):
    return write_library(workspace).library()


def python(workspace, code):
    setup = "import sys; sys.path[:0] = ['generated', '.']\n"
    command = [sys.executable, "-c", setup + code]
    done = subprocess.run(command, cwd=workspace.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_each_version_holds_the_ops_of_its_time(ops):
    versions = [ops.v1, ops.v2, ops.v3, ops.v4, ops]
    assert [each.scale(1.0) for each in versions] == [2, 2, 10, 10, 10]
    assert [hasattr(each, "Twice") for each in versions] == [0, 1, 1, 0, 0]
    assert not hasattr(ops, "v0") and not hasattr(ops, "v5")
    assert ops.v1.scale is ops.v2.scale is ops.v2.raw_ops.Scale
    assert ops.v1.Negate is ops.v4.Negate is ops.Negate
    assert ops.dialect.at(2) is ops.v2.dialect
    with pytest.raises(errors.NotFoundError, match="my_ops has no version 5"):
        ops.dialect.at(5)
    with pytest.raises(errors.NotFoundError, match="my_ops.v4 has no op 'Twice'"):
        ops.v4.dialect.function("Twice")


def test_attrs_of_another_version_are_refused(ops):
    with pytest.raises(errors.InvalidArgumentError) as raised:
        ops.v3.scale(1.0, attrs=ops.v1.Scale.Attrs())
    assert raised.value.message == (
        "attrs must be of type Scale.Attrs of my_ops.v3, got that of my_ops.v1"
    )


def test_only_what_is_used_is_loaded(ops, workspace):
    show = "print(*sorted(m[7:] for m in sys.modules if m.startswith('my_ops.')))"
    output = python(workspace, f"import my_ops; {show}; my_ops.v3.scale; {show}")
    assert output.splitlines() == [
        "raw_ops",
        "_v3_scale raw_ops v3 v3.raw_ops",
    ]


def test_versions_share_a_graph(ops):
    graph = Graph()
    ops.v3.Scale(graph, ops.v1.Scale(graph, [1.0], name="old"), name="new")
    for each in (graph, copy.deepcopy(graph), pickle.loads(pickle.dumps(graph))):
        old, new = each.node("old"), each.node("new")
        assert (type(old), type(new)) == (ops.v2.Scale, ops.Scale)
        assert old.dialect.node_class("Scale") is type(old)
        assert Session(each).run(new)[0].tolist() == [20]
    assert pickle.loads(pickle.dumps(ops.v2.dialect)) is ops.v2.dialect


def test_a_pickle_survives_the_first_new_version(workspace):
    write_library(workspace)
    for path in ("Scale-3", "legacy/Twice"):
        (workspace.root / f"specs/{path}.yaml").unlink()
    workspace.write("specs/Scale.yaml", SPECS["Scale"].replace("since: 1", ""))
    workspace.generate()
    dump = "import ops, pickle; print(pickle.dumps(ops.Scale.Attrs()))"
    stored = python(workspace, dump)
    write_library(workspace).generate()
    load = f"import ops, pickle; print(pickle.loads({stored}) == ops.v1.Scale.Attrs())"
    assert python(workspace, load) == "True"


def test_nodes_reach_the_method_of_their_version(ops):
    graph = Graph()
    nodes = [ops.v1.Scale(graph), ops.v3.Scale(graph), ops.Negate(graph)]

    def visited(bases, *names):
        methods = {n: lambda self, node, n=n: n for n in (*names, "fallback")}
        visitor = type("Probe", bases, methods)()
        return " ".join(node.accept(visitor).removeprefix("visit_") for node in nodes)

    plain = ("visit_scale", "visit_negate")
    assert visited((ops.v2.Visitor,), *plain) == "scale fallback negate"
    assert visited((ops.v4.Visitor,), *plain) == "fallback scale negate"
    assert visited((ops.Visitor,), *plain) == "fallback scale negate"
    assert visited((ops.v2.Visitor, ops.v3.Visitor), *plain) == "scale scale negate"
    exact = ("visit_v1_scale", "visit_v3_scale")
    assert visited((ops.Visitor,), *plain, *exact) == "v1_scale v3_scale negate"


def test_a_formula_calls_the_ops_of_its_own_version(workspace):
    ops = write_library_with_gradients(workspace).library()
    assert vjp(ops.double, {"x": [5.0]}, {"y": [1.0]})["x"].tolist() == [2]


def test_a_drawn_failure_prints_a_program_for_its_version(workspace):
    write_library(workspace).write(
        "my_kernels.py", "def scale(x, *, factor):\n    raise KeyError(factor)\n"
    )
    ops = workspace.library()
    for version, function in ((1, ops.v2.scale), (3, ops.scale)):
        with pytest.raises(AssertionError) as raised:
            testing.Draws(function).check_results()
        program, namespace = str(raised.value).split("\n\n")[1], {}
        assert f"import my_ops.v{version} as ops" in program
        with pytest.raises(KeyError):
            exec(program, namespace)
        assert namespace["ops"].scale is function


def test_names_change_only_in_a_library_with_versions(workspace):
    specs = ["name: v2", "name: V2Add", "name: Add"]
    write_specs(workspace, *specs)
    workspace.generate("--package", "plain")
    assert b'"v2")' in workspace.snapshot()["plain/__init__.py"]
    write_specs(workspace, *specs, "name: Add, since: 2")
    ops = workspace.library()
    assert ops.v2.dialect.version == 2
    assert (ops.raw_ops.v2, ops.raw_ops.V2Add) == (ops.v2_, ops.v2_add_)


def test_a_later_op_takes_no_name_that_is_in_use(workspace):
    write_specs(
        workspace,
        "name: Fft, since: 1",
        "name: FFT, since: 2",
        "name: Old, python_name: run, since: 1, until: 2",
        "name: New, python_name: run, since: 2",
    )
    ops = workspace.library()
    assert (ops.raw_ops.Fft, ops.raw_ops.FFT) == (ops.v1.fft, ops.fft_)
    assert (ops.v1.raw_ops.Old, ops.raw_ops.New) == (ops.v1.run, ops.v2.run)


def test_a_version_may_be_empty(workspace):
    write_specs(workspace, "name: A, since: 1, until: 2")
    ops = workspace.library()
    assert ops.v1.dialect.opcodes == ("A",)
    assert ops.v2.dialect.opcodes == ops.dialect.opcodes == ()


def test_a_standalone_library_passes_its_tests_and_needs_no_decorator(workspace):
    write_library_with_gradients(workspace).generate("--standalone")
    run = workspace.spawn("pytest", "-q", "generated/tests")
    assert run.status == 0, run.output
    code = """
sys.modules["typing_extensions"] = sys.modules["opwright_runtime"] = None
import ops, warnings
with warnings.catch_warnings(record=True, action="always") as caught:
    print(ops.v2.twice(1.0), len(caught), caught[0].filename, ops.v2.twice.__deprecated__)
"""
    assert python(workspace, code) == '2.0 1 <string> Use "Scale".'


def test_custom_templates(workspace):
    templates = {
        "all.txt": "{{ library.ops | join(' ', 'file_stem') }}",
        "op.txt": "{{ op.since }} {{ op.until }} {{ op.is_newest }}",
        "vN/list.txt": "{{ version.number }}: {{ version.ops | join(' ', 'file_stem') }}",
        "vN.txt": "{{ library.all_ops | length }}",
    }
    for name, text in templates.items():
        workspace.write(f"templates/mine/{name}.jinja", text)
    write_library(workspace).generate("--templates", "templates")
    assert workspace.snapshot("generated/mine") == {
        "all.txt": b"Negate Scale",
        "Negate.txt": b"1 None True",
        "Scale-1.txt": b"1 3 False",
        "Scale.txt": b"3 None True",
        "Twice.txt": b"2 4 False",
        "v1/list.txt": b"1: Negate Scale-1",
        "v2/list.txt": b"2: Negate Scale-1 Twice",
        "v3/list.txt": b"3: Negate Scale Twice",
        "v4/list.txt": b"4: Negate Scale",
        **{f"v{number}.txt": b"4" for number in (1, 2, 3, 4)},
    }


USE = """\
import my_ops as ops
from my_ops import v2
from opwright_runtime import Graph

ops.v2.scale(1.0, attrs=ops.v1.Scale.Attrs())
ops.v3.scale(1.0, attrs=ops.v1.Scale.Attrs())  # error
ops.v4.twice  # error
ops.v5  # error
v2.twice(1.0)  # deprecated
v2.Twice(Graph())  # deprecated
ops.Tuned.Attrs().Old(1)  # deprecated


class Visitor(ops.Visitor[float]):
    def visit_v1_scale(self, node: v2.Scale) -> float:
        return node.factor
"""


def lines_with(mark):
    return [n for n, line in enumerate(USE.splitlines(), 1) if line.endswith(mark)]


@pytest.fixture
def typed(workspace):
    old = "old: {type: int, default: 0, deprecated: true}"
    write_specs(write_library(workspace), f"name: Tuned, since: 1, attrs: {{{old}}}")
    assert workspace.run("generate", "--package", "my_ops", "--out", ".").status == 0
    workspace.write("use.py", USE)
    return workspace


@pytest.mark.slow
def test_mypy_and_ruff(typed):
    run = typed.spawn("ruff", "check", "--select", "E4,E7,E9,F,I,RUF022", "my_ops")
    assert run.status == 0, run.output
    options = ("--strict", "--enable-error-code", "deprecated")
    run = typed.spawn("mypy", *options, "my_ops", "use.py")
    faults = [line for line in run.lines if ": error:" in line]
    assert [line.split(": ")[0] for line in faults] == [
        f"use.py:{n}" for n in lines_with("# error") + lines_with("# deprecated")
    ], run.output
    assert faults[3].endswith('is deprecated: Use "Scale".  [deprecated]')


@pytest.mark.skipif(not shutil.which("node"), reason="there is no Node.js")
@pytest.mark.slow
def test_pyright(typed):
    settings = {"reportDeprecated": "error", "extraPaths": [f"{REPOSITORY}/runtime"]}
    typed.write("pyrightconfig.json", json.dumps(settings))
    options = ("--outputjson", "--pythonpath", sys.executable)
    run = typed.spawn("pyright", *options, "my_ops", "use.py")
    assert [
        (each["range"]["start"]["line"] + 1, each["rule"] == "reportDeprecated")
        for each in json.loads(run.output)["generalDiagnostics"]
    ] == [(n, False) for n in lines_with("# error")] + [
        (n, True) for n in lines_with("# deprecated")
    ]
