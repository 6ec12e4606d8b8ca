"""How `since`, `until` and `extends` are read."""

import pytest

from opwright.spec.loader import load_specs
from opwright.spec.versions import versions_of
from tests.generator.versions.library import write_specs


@pytest.mark.parametrize(
    ("keys", "library", "spans"),
    [
        ([""], range(0), [range(0)]),
        (["since: 5"], range(5, 6), [range(5, 6)]),
        (["", "since: 13"], range(12, 14), [range(12, 13), range(13, 14)]),
        (["", "since: 1"], range(2), [range(1), range(1, 2)]),
        (["until: 5"], range(4, 6), [range(4, 5)]),
        (["since: 10", "since: 9"], range(9, 11), [range(9, 10), range(10, 11)]),
        (["since: 1, until: 2", "since: 4"], range(1, 5), [range(1, 2), range(4, 5)]),
    ],
)
def test_the_versions_for_which_each_spec_holds(workspace, keys, library, spans):
    write_specs(workspace, *(f"name: A, {each}" for each in keys))
    specs = load_specs(workspace.root / "specs")
    assert versions_of(specs) == library
    assert [spec.versions for spec in specs] == spans


@pytest.mark.parametrize(
    ("heir", "summary", "python_name"),
    [
        ("name: A, since: 6, extends: A", "four", "four"),
        ("name: A, since: 3, extends: A", "two", "two"),
        ("name: A, since: 6, extends: A@3", "two", "two"),
        ("name: B, since: 4, extends: A", "four", None),
        ("name: B, since: 3, extends: A", "two", None),
        ("name: B, extends: A", "two", None),
        ("name: B, extends: A@4", "four", None),
    ],
)
def test_extends(workspace, heir, summary, python_name):
    write_specs(
        workspace,
        heir,
        "name: A, since: 2, summary: two, python_name: two",
        "name: A, since: 4, until: 5, summary: four, python_name: four",
    )
    op = next(s.op for s in load_specs(workspace.root / "specs") if s.path == "0.yaml")
    assert (op.summary, op.python_name, op.until) == (summary, python_name, None)


@pytest.mark.parametrize(
    ("specs", "message"),
    [
        (
            ["name: A, since: 2", "name: A, since: 2"],
            "1.yaml:1:18: duplicate-op version 2 of A is already defined in specs/0.yaml",
        ),
        (["name: A, since: 2, until: 2"], "must be more than since (2), got 2"),
        (
            ["name: A, since: 1, until: 5", "name: A, since: 3"],
            "0.yaml:1:28: bad-version specs/1.yaml takes over A at version 3",
        ),
        (["name: A", "name: A, since: 0"], "no version before 0 is left"),
        (["name: A, since: 1", "name: B, since: 20240101"], "the limit is 1,000"),
        (["name: A, since: 2, extends: A"], "no A before this version; its first is 2"),
        (["name: A, since: 2", "name: B, extends: A@1"], "no A at version 1"),
        (["name: A, since: 1, extends: A@2", "name: A, since: 2, extends: A"], "cycle"),
        (["name: A", "name: A, since: v2"], "1.yaml:1:18: wrong-value"),
        (["name: A, since: 1.5"], "0.yaml:1:18: wrong-value"),
        (["name: A, since: true"], "0.yaml:1:18: wrong-value"),
        (["name: A, since: -1"], "0.yaml:1:18: wrong-value"),
        (
            ["name: A, since: 1, examples: [{before: [{op: B}]}]", "name: B, since: 2"],
            "bad-example no op is named 'B' in version 1",
        ),
    ],
)
def test_mistakes(workspace, specs, message):
    write_specs(workspace, *specs)
    run = workspace.run("check")
    assert run.status == 1
    assert all(message in line for line in run.lines[:-1]), run.output


def test_a_base_has_no_version(workspace):
    workspace.write("specs/_base.yaml", "since: 2")
    write_specs(workspace, "name: A, extends: _base")
    assert "_base.yaml:1:1: misplaced-key since is not" in workspace.run("check").output
