"""Libraries with versions, and breaks that are allowed."""

import json

import pytest

from tests.generator.versions.library import write_specs


def op(keys="", default=1):
    return f"name: A, attrs: {{a: {{type: int, default: {default}}}}}, {keys}"


CHANGED = "A: the default of attr a changed from 1 to 2"
NEWEST = "(for callers who name no version)"
ADDED = "version-added compatible: v{}: the version was added"


def diff(workspace, old, new, *options):
    write_specs(workspace, *old, folder="old")
    write_specs(workspace, *new, folder="new")
    return workspace.run("diff", "old", "new", *options)


@pytest.mark.parametrize(
    ("old", "new", "status", "lines"),
    [
        (
            [op("since: 1")],
            [op("since: 1"), op("since: 2", 2)],
            0,
            [
                ADDED.format(2) + ", with its changes to A",
                f"default-changed warning: {CHANGED} {NEWEST}",
            ],
        ),
        (
            [op()],
            [op(), op("since: 2", 2)],
            1,
            [
                ADDED.format(1),
                ADDED.format(2) + ", with its changes to A",
                f"default-changed breaking: {CHANGED} {NEWEST}",
            ],
        ),
        (
            [op("since: 1"), op("since: 3")],
            [op("since: 1", 2), op("since: 3")],
            1,
            [f"default-changed breaking: {CHANGED} (in versions 1 to 2)"],
        ),
        (
            [op("since: 1"), "name: B, since: 3"],
            [op("since: 1"), "name: B, since: 3", op("since: 3", 2)],
            1,
            [f"default-changed breaking: {CHANGED} (in version 3)"],
        ),
        (
            [op("since: 1")],
            [op("since: 1, until: 2")],
            0,
            [
                ADDED.format(2) + ", with its changes to A",
                f"op-removed warning: A: the op was removed {NEWEST}",
            ],
        ),
        (
            [op("since: 1"), "name: B, since: 2"],
            [op("since: 1, until: 2"), "name: B, since: 2"],
            1,
            ["op-removed breaking: A: the op was removed (in version 2)"],
        ),
        (
            [op("since: 1")],
            [op()],
            1,
            [
                "version-removed breaking: v1: the version was removed, "
                "with its changes to A"
            ],
        ),
        (
            [op("since: 1"), "name: B, since: 3"],
            [op("since: 1"), "name: B, since: 3", "name: A, since: 2, extends: A"],
            0,
            [],
        ),
    ],
)
def test_each_version_is_held_to_what_it_was(workspace, old, new, status, lines):
    run = diff(workspace, old, new)
    assert [line.split(": ", 1)[1] for line in run.lines[:-1]] == lines
    assert run.status == status


def test_warnings_are_counted_apart(workspace):
    run = diff(workspace, [op("since: 1")], [op("since: 1"), op("since: 2", 2)])
    assert run.lines[-1] == (
        "2 changes: 0 breaking, 1 compatible, 1 breaking only without a version"
    )


OLD, NEW = [op(), "name: B"], [op(default=2)]


def test_allow_accepts_only_its_rule_on_its_op(workspace):
    run = diff(workspace, OLD, NEW, "--allow", "default-changed:A")
    assert run.status == 1
    assert f"default-changed allowed: {CHANGED}" in run.lines[0]
    assert run.lines[-1] == "2 changes: 1 breaking, 0 compatible, 1 allowed"


def test_the_option_adds_to_the_setting(workspace):
    workspace.write("pyproject.toml", '[tool.opwright]\nallow = ["op-removed:B"]')
    run = diff(workspace, OLD, NEW, "--allow", "default-changed:A", "--format", "json")
    assert run.status == 0
    assert [item["severity"] for item in json.loads(run.output)] == ["allowed"] * 2
    run = diff(workspace, OLD, NEW, "--format", "github")
    assert [line.split()[0] for line in run.lines] == ["::error", "::notice"]


def test_an_allowance_that_matches_nothing_warns(workspace):
    workspace.write("pyproject.toml", '[tool.opwright]\nallow = [\n"op-removed:B"]')
    run = diff(workspace, [op()], [op()])
    assert run.status == 0
    assert run.lines == [
        "pyproject.toml:3:1: unused-allow warning: op-removed:B matches no change",
        "0 changes: 0 breaking, 0 compatible",
    ]
    run = diff(workspace, OLD, NEW, "--allow", "default-changed:a")
    assert "did you mean 'default-changed:A'?" in run.output and run.status == 1


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("op-removed", "name a rule and an op"),
        ("op-remved:B", "there is no rule 'op-remved'; did you mean 'op-removed'?"),
        ("op-added:B", "op-added breaks no caller"),
    ],
)
def test_a_bad_allowance(workspace, entry, message):
    run = diff(workspace, [op()], [op()], "--allow", entry)
    assert run.status == 1 and f"bad-allow {message}" in run.output


def test_the_setting_is_a_list(workspace):
    workspace.write("pyproject.toml", '[tool.opwright]\nallow = "op-removed:B"')
    run = diff(workspace, OLD, NEW)
    assert run.status == 1 and "config allow must be a list" in run.output
