import re

import pytest

from tests.workspace import REPOSITORY

NEWER = "{name: New, since: 2, inputs: {x: {dtype: bool}}, attrs: {a: {type: int}}}"


@pytest.fixture(autouse=True)
def scale_shift(workspace):
    workspace.add_scale_shift()


def test_a_block_can_be_overridden(workspace):
    template = (
        '{% extends "opwright/python/op.py.jinja" %}\r\n'
        '{% block footer %}\r\nOWNER = "{{ op.function_name }}"\r\n{% endblock %}\r\n'
    )
    workspace.write("mine/python/op.py.jinja", template.encode("utf-8-sig"))
    workspace.generate("--templates", "mine")
    module = workspace.snapshot()["ops/_scale_shift.py"]
    assert module.startswith(b"# Generated") and b"def scale_shift(" in module
    assert module.endswith(b'OWNER = "scale_shift"\n')


def test_a_template_can_be_replaced_and_a_target_added_and_dropped(workspace):
    workspace.write("mine/docs/op.md.jinja", "{{ op.summary[:10] }}")
    workspace.write(
        "mine/list/all.txt.jinja", "{{ library.ops | join(attribute='name') }}"
    )
    workspace.generate("--templates", "mine")
    files = workspace.snapshot()
    assert (files["docs/ScaleShift.md"], files["list/all.txt"]) == (
        b"Multiplies",
        b"ScaleShift",
    )
    workspace.generate()
    assert not (workspace.root / "generated/list").exists()


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("\n{{ op.nmae }}", "mine/x/op.py.jinja:2:1: template 'opwright.targets.custom.CustomOp object' has no attribute 'nmae' (rendering ScaleShift)"),
        ("\n\n{% for %}", "mine/x/op.py.jinja:3:1: template Expected an expression, got 'end of statement block'"),
        ("{{ 1 / 0 }}", "mine/x/op.py.jinja:1:1: template ZeroDivisionError: division by zero (rendering ScaleShift)"),
        ("{% include 'y' %}", "mine/x/op.py.jinja:1:1: template there is no template y (rendering ScaleShift)"),
        ("def (", "x/ScaleShift.py:1:1: template a template wrote invalid Python: "),
    ],
)  # fmt: skip
def test_a_templates_error_gives_its_place(workspace, template, message):
    workspace.write("mine/x/op.py.jinja", template)
    run = workspace.run("generate", "--templates", "mine")
    assert run.status == 1
    assert run.output.startswith(message)
    assert not (workspace.root / "generated").exists()


@pytest.mark.parametrize(
    ("heading", "variable"),
    [
        ("`library`", "library"),
        ("`version`", "library.versions[0]"),
        ("`op`", "op"),
        ("An input or output", "op.inputs[0]"),
        ("An attr", "op.attrs[0]"),
    ],
)
def test_the_documented_variables_exist(workspace, heading, variable):
    page = (REPOSITORY / "docs/templates.md").read_text()
    section = page.partition(f"### {heading}\n")[2].partition("\n#")[0]
    first_cells = "".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
    documented = set(re.findall(r"`(\w+)`", first_cells))
    assert documented
    tests = (f"{{{{ '{n}' if {variable}.{n} is undefined }}}}" for n in documented)
    workspace.write("templates/missing/op.txt.jinja", "".join(tests) + "none")
    workspace.write("specs/New.yaml", NEWER)
    workspace.run("generate", "--templates", "templates")
    assert (workspace.root / "generated/missing/ScaleShift.txt").read_text() == "none"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            b'{% extends "python/op.py.jinja" %}',
            "this template uses itself without end; "
            "to extend a built-in one, put opwright/ before its name",
        ),
        (b"# caf\xe9", "save the template as UTF-8 text"),
    ],
)
def test_an_unusable_template_says_what_to_do(workspace, content, message):
    workspace.write("specs/a.yaml", "name: A")
    workspace.write("mine/python/op.py.jinja", "")
    (workspace.root / "mine/python/op.py.jinja").write_bytes(content)
    assert workspace.run("generate", "--templates", "mine").lines == [
        f"mine/python/op.py.jinja:1:1: template {message} (rendering A)"
    ]


def test_a_new_target_can_extend_any_built_in_template(workspace):
    copies = {
        "python/op.py": ("x/ScaleShift.py", "ops/_scale_shift.py"),
        "python/__init__.pyi": ("x/__init__.pyi", "ops/__init__.pyi"),
        "docs/op.md": ("x/ScaleShift.md", "docs/ScaleShift.md"),
        "docs/index.md": ("x/index.md", "docs/index.md"),
        "tests/op.py": ("y/ScaleShift.py", "tests/test_scale_shift.py"),
    }
    for name, (copy, _) in copies.items():
        path = f"mine/{copy.replace('ScaleShift', 'op')}.jinja"
        workspace.write(path, f'{{% extends "opwright/{name}.jinja" %}}')
    workspace.generate("--templates", "mine")
    files = workspace.snapshot()
    for copy, original in copies.values():
        assert files[copy] == files[original]


def test_a_file_that_nothing_uses_gets_a_warning(workspace):
    ignored = ["mine/cpp/op.h", "mine/notes.txt", "mine/python/op.py.j2"]
    for path in [*ignored, "mine/x/licence.txt", "mine/x/partials/a", "mine/.git/b"]:
        workspace.write(path, "text")
    workspace.write("mine/x/all.txt.jinja", '{% include "x/licence.txt" %}')
    run = workspace.run("generate", "--formatter=none", "--templates", "mine")
    assert run.status == 0
    assert run.lines[:-1] == [
        f"{path}:1:1: ignored-file warning: this file is ignored; end its name in "
        ".jinja to have it rendered, or move it to a partials/ folder"
        for path in ignored
    ]
    assert workspace.snapshot()["x/all.txt"] == b"text"
