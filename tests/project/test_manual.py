"""The README, the manual and the examples are true."""

import doctest
import re
import runpy
import shlex

import pytest

from opwright_runtime import fresh_state
from tests.workspace import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def needs_torch(code):
    """tests/pytorch runs such code."""
    return "import torch" in code


def needs_jax(code):
    """tests/jax runs such code."""
    return "import jax" in code


EXAMPLES = [
    path
    for path in sorted((REPOSITORY / "examples").glob("*.py"))
    if not (needs_torch(path.read_text()) or needs_jax(path.read_text()))
]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def without_spacing(text):
    """A zero's sign is no part of an example."""
    return re.sub(r"\s|-(?=0\.(?!\d))", "", text)


def name_of(path):
    return path.name


@pytest.mark.parametrize(
    "page",
    [
        page
        for page in PAGES
        if blocks(page, "python")
        and page.stem not in ("tutorial", "importing", "pytorch", "jax")
    ],
    ids=name_of,
)
def test_a_pages_python_runs(workspace, page):
    namespace = {"__name__": "__main__"}
    with fresh_state():
        for block in blocks(page, "python"):
            if not (needs_torch(block) or needs_jax(block)):
                exec(compile(block, page.name, "exec"), namespace)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "pycon")], ids=name_of
)
def test_a_pages_session_prints_what_it_shows(workspace, page):
    """The page's whole specs make a library, `my_ops`."""
    for number, spec in enumerate(blocks(page, "yaml")):
        if spec.startswith("name: "):
            workspace.write(f"specs/{number}.yaml", spec)
    workspace.library()
    # A traceback gives an error's module too.
    text = "\n".join(blocks(page, "pycon"))
    text = re.sub(r"^(?=\w+Error:)", "opwright_runtime.errors.", text, flags=re.M)
    session = doctest.DocTestParser().get_doctest(text, {}, page.name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(session)
    assert attempted and not failed


@pytest.mark.parametrize("page", [PAGES[0], REPOSITORY / "docs/specs.md"], ids=name_of)
def test_a_pages_first_spec_generates(workspace, page):
    workspace.write("specs/a.yaml", blocks(page, "yaml")[0])
    workspace.generate()


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_a_pages_links_and_flags_exist(workspace, page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
    for target in re.findall(r"\]\((?!https://)([^)#]+)", prose):
        assert (page.parent / target).exists(), target
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("opwright "):
            words = shlex.split(line, comments=True)[1:]
            assert workspace.run(*words, "--help").status == 0, line


@pytest.mark.parametrize("example", EXAMPLES, ids=name_of)
def test_an_example_runs(workspace, capsys, monkeypatch, example):
    monkeypatch.setattr("sys.argv", [str(example)])
    runpy.run_path(str(example), run_name="__main__")
    assert capsys.readouterr().out
