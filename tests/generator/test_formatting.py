"""black sees only some lines, and the files are still as it would write them."""

import json
import shutil

import black
import pytest

from opwright.render import excerpts
from tests.workspace import REPOSITORY

LONG = "a_name_that_is_long_enough_to_push_the_lines_that_hold_it_past_the_limit"
TEXTS = [
    'It\'s "quoted"',
    "A\\b\n\n    Indented.\n\n\n\ttab  ",
    "算" * 45,
    "x" * 84,
    "First.\n\n    Only indented lines follow.",
    "# fmt: off\n\nf(\n\n)",
]


def assert_as_black_writes(workspace, *options):
    workspace.generate("--out", "plain", *options)
    assert workspace.run("generate", *options).status == 0
    formatted = workspace.snapshot()
    for path, source in workspace.snapshot("plain").items():
        if path.endswith((".py", ".pyi")):
            mode = black.Mode(is_pyi=path.endswith("i"))
            expected = black.format_str(source.decode(), mode=mode)
            assert formatted[path].decode() == expected, path


def test_awkward_specs(workspace):
    workspace.add_scale_shift()
    shutil.copy(REPOSITORY / "tests/generator/every_key.yaml", "specs")
    attrs = {
        f"a{index}": {"type": "string", "default": text, "doc": text}
        for index, text in enumerate(TEXTS)
    }
    attrs["big"] = {"type": "float", "default": 1e20}
    specs = {
        "Texts": {
            "attrs": attrs,
            "description": TEXTS[1],
            "deprecated": {"note": LONG * 2},
        },
        "Long": {"attrs": {LONG: {"type": "list(int)", "default": [1]}}, "since": 2},
        LONG.title(): {"outputs": {name: {"dtype": "int32"} for name in "xy"}},
    }
    for index, (name, spec) in enumerate(specs.items()):
        text = json.dumps({"name": name, **spec}, ensure_ascii=False)
        workspace.write(f"specs/{index}.yaml", text)
    assert_as_black_writes(workspace, "--target", "torch")


def test_users_templates(workspace):
    workspace.write("specs/a.yaml", "name: A")
    workspace.write("mine/x/stub.pyi.jinja", "def f( ):\n\n  ...\n\n\n\nx=1")
    workspace.write(
        "mine/python/op.py.jinja",
        """\
        {% extends "opwright/python/op.py.jinja" %}
        {% block footer %}
        x=[ 1,
          2 ]
        {% endblock %}
        """,
    )
    assert_as_black_writes(workspace, "--templates", "mine")


@pytest.mark.parametrize("line", [f"f({LONG}, {LONG}),", "'a',", "1e+20,"])
def test_only_the_line_in_doubt_is_cut_out(line):
    text = f"import a\n\nx = g(\n    first,\n    {line}\n)\n"
    (excerpt,) = excerpts.doubtful(text)
    assert excerpt.source == f"f(\n    {line}\n)\n"
