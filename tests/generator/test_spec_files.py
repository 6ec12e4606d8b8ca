"""Specs and settings as people really write and save them."""

import json
import math
from pathlib import Path

import jsonschema
import pytest

from opwright.spec.loader import load_specs
from opwright.spec.yaml_reader import read_document
from tests.workspace import REPOSITORY, SCALE_SHIFT

ACCENTED = SCALE_SHIFT.replace("Added last.", "|\n      Ajouté\n      à la fin.")
SETTINGS = '[tool.opwright]\nspecs = "mes spécs"\nout = "le résultat"\npackage = "p"\n'


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: f"\n\n# a note\n{text}\n\n".encode(),
        lambda text: text.rstrip().encode(),
    ],
    ids=["bom", "crlf", "blank lines", "no last newline"],
)
def test_other_ways_of_saving_give_the_same_output(workspace, save):
    outputs = []
    for encode in (str.encode, save):
        workspace.write("mes spécs/a.yaml", encode(ACCENTED))
        workspace.write("pyproject.toml", encode(SETTINGS))
        workspace.generate()
        outputs.append(workspace.snapshot("le résultat"))
    assert outputs[0] == outputs[1]
    assert "Ajouté à la fin.".encode() in outputs[0]["p/_scale_shift.py"]


def test_which_files_are_specs(workspace):
    workspace.write("specs/a.yml", "---\nname: A\n...\n")
    workspace.write("specs/x y/B.YAML", "name: B".encode("utf-16"))
    for ignored in (".#a.yaml", "._a.yaml", "a.yaml~", "README.md", ".git/c.yaml"):
        workspace.write(f"specs/{ignored}", "[")
    specs = load_specs(Path("specs"))
    assert [(spec.op.name, spec.category) for spec in specs] == [
        ("A", ""),
        ("B", "x y"),
    ]


def test_scalars_follow_yaml_1_2(workspace):
    text = "v: [1e-5, on, no, 010, 0x10, 1_000, 1:30, 2001-01-01, ~, TRUE, -.inf, '1']"
    assert read_document(workspace.write("a.yaml", text), [])["v"] == [
        *(1e-5, "on", "no", 10, 16, "1_000", "1:30", "2001-01-01"),
        *(None, True, -math.inf, "1"),
    ]


def test_anchors_and_merge_keys(workspace):
    file = workspace.write("a.yaml", "a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}")
    problems = []
    assert read_document(file, problems)["b"] == {"x": 1, "y": 3}
    assert problems == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("&k T: 1\nb: *k", {"T": 1, "b": "T"}),
        ("a: &v T\n*v : 1", {"a": "T", "T": 1}),
        ("a: {&k x: 1}\nb: {*k : 2}", {"a": {"x": 1}, "b": {"x": 2}}),
        ("a: &v 010\n*v : *v", {"a": 10, "010": 10}),
        ("&k 1: a\n&q '2': [*k, *q]", {"1": "a", "2": [1, "2"]}),
    ],
)
def test_anchors_and_aliases_on_keys(workspace, text, expected):
    assert read_document(workspace.write("a.yaml", text), []) == expected


def test_families_merge_entry_by_entry(workspace):
    workspace.write("specs/v1.yaml", SCALE_SHIFT + "deprecated: {since: 2}")
    workspace.write("specs/_noted.yaml", "description: Shared.")
    workspace.write(
        "specs/v2.yaml",
        """
        name: ScaleShiftV2
        extends: [ScaleShift, _noted]
        kernel: null
        attrs:
          mode: null
          shift: {default: 2}
          T: {choices: [floats]}
        """,
    )
    _, op = (spec.op for spec in load_specs(Path("specs")))
    assert (op.description, op.kernel, op.deprecated) == ("Shared.", None, None)
    assert list(op.attrs) == ["T", "shift"]
    assert (op.attrs["shift"].default, op.attrs["shift"].doc) == (2, "Added last.")
    assert op.attrs["T"].allowed == ["float16", "bfloat16", "float32", "float64"]


def test_faults_in_families(workspace):
    workspace.write("specs/_base.yaml", "stateful: maybe")
    workspace.write("specs/a.yaml", "name: A\nextends: _base")
    workspace.write("specs/b.yaml", "name: B\nextends: _base")
    workspace.write("specs/c.yaml", "name: C\nextends: base")
    workspace.write("specs/d.yaml", "name: D\nextends: D")
    assert workspace.run("generate").lines == [
        "specs/_base.yaml:1:11: wrong-value stateful must be true or false, got 'maybe'"
        " (inherited by A in specs/a.yaml, B in specs/b.yaml)",
        "specs/c.yaml:2:10: unknown-base no op or base is named 'base'; did you mean '_base'?",
        "specs/d.yaml:2:10: extends-cycle D -> D never ends",
    ]


@pytest.mark.parametrize(
    ("base", "rule"),
    [
        ("inputs: {x: {dtype: T}}", "undefined-attr"),
        ("inputs: {x: {doc: No dtype.}}", "missing-key"),
        ("attrs: {n: {type: int, default: a}}", "bad-default"),
        ("examples: [{attrs: {n: 1}}]", "bad-example"),
        ("extends: _gone", "unknown-base"),
        ("kernel: gone:f", "missing-kernel"),
        ("outputs: {y: {dtype: bool, shape: [N]}}", "unbound-size"),
    ],
)
def test_an_inherited_mistake_names_its_op(workspace, base, rule):
    workspace.write("specs/_base.yaml", base)
    workspace.write("specs/_middle.yaml", "extends: _base")
    workspace.write("specs/a.yaml", "name: A\nextends: _middle")
    (line,) = (line for line in workspace.run("check").lines if rule in line)
    assert line.startswith("specs/_base.yaml:1:")
    assert line.endswith(" (inherited by A in specs/a.yaml)")


def test_only_heirs_with_the_mistake_are_named_and_only_ten(workspace):
    workspace.write("specs/_b.yaml", "inputs: {x: {dtype: T}}")
    workspace.write("specs/a.yaml", "name: A\nextends: _b\nattrs: {T: {type: dtype}}")
    for i in range(12):
        workspace.write(f"specs/{i:02}.yaml", f"name: B{i:02}\nextends: _b")
    (line,) = workspace.run("generate").lines
    assert "(inherited by B00 in specs/00.yaml, B01 in" in line
    assert line.endswith("B09 in specs/09.yaml and 2 more)")


def test_a_long_chain_of_extends_is_refused(workspace):
    workspace.write("specs/00.yaml", "name: A0")
    for i in range(1, 17):
        workspace.write(f"specs/{i:02}.yaml", f"name: A{i}\nextends: A{i - 1}")
    assert workspace.run("generate").lines == [
        "specs/16.yaml:2:10: limit a chain of extends may have at most 16 specs"
    ]


def test_settings_hold_in_a_subfolder(workspace):
    workspace.write("mes spécs/a.yaml", "name: A")
    workspace.write("pyproject.toml", SETTINGS + 'formatter = "none"')
    run = workspace.spawn("opwright", "generate", cwd=workspace.root / "mes spécs")
    assert run.status == 0
    assert "p/_a.py" in workspace.snapshot("le résultat")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('pakage = "a"', "2:1: config unknown setting 'pakage'; did you mean 'package'?"),
        ('package = "a-b"', "2:1: config the package's name must be a Python identifier, got 'a-b'"),
        ("out = 3", "2:1: config out must be a string, got 3"),
        ("out = here\n", "2:7: syntax Invalid value"),
    ],
)  # fmt: skip
def test_faulty_settings(workspace, settings, message):
    workspace.write("pyproject.toml", f"[tool.opwright]\n{settings}")
    assert workspace.run("generate") == (1, f"pyproject.toml:{message}\n")


@pytest.mark.parametrize("package", ["docs", "json", "a.b", "../a", "class"])
def test_a_bad_package_name_is_bad_usage(workspace, package):
    assert workspace.run("generate", "--package", package).status == 2


def test_the_json_schema_takes_the_bundled_specs_and_refuses_mistakes(workspace):
    schema = json.loads(workspace.run("schema").output)
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    for file in (REPOSITORY / "specs").rglob("[!_]*.yaml"):
        validator.validate(read_document(file, []))
    for mistake in (
        {},
        {"name": "A", "sumary": ""},
        {"name": "A", "inputs": {"x": {}}},
        {"name": "A", "attrs": {"x": {"type": "flaot"}}},
    ):
        assert not validator.is_valid(mistake)
