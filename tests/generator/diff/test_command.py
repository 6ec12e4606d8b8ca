import json
import os
import subprocess

import pytest

OLD = "name: A\nattrs:\n  a: {type: int, default: 1}\n"
NEW = OLD.replace("1", "2")
CHANGED = "default-changed breaking: A: the default of attr a changed from 1 to 2"


@pytest.fixture
def folders(workspace):
    for path, text in {
        "old/A": OLD,
        "old/B": "name: B",
        "new/A": NEW,
        "new/C": "name: C",
    }.items():
        workspace.write(f"{path}.yaml", text)
    return workspace


@pytest.fixture
def commit(workspace, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)

    def git(*arguments):
        who = ("-c", "user.name=A", "-c", "user.email=a@example.org")
        subprocess.run(["git", *who, *arguments], check=True, cwd=workspace.root)

    def commit(files):
        for path, text in files.items():
            workspace.write(path, text)
        git("add", ".")
        git("commit", "-qm", "Change")

    git("init", "-q")
    return commit


def test_text(folders):
    run = folders.run("diff", "old", "new")
    assert run.status == 1
    assert run.lines == [
        f"new/A.yaml:3:18: {CHANGED}",
        "old/B.yaml:1:1: op-removed breaking: B: the op was removed",
        "new/C.yaml:1:1: op-added compatible: C: the op was added",
        "3 changes: 2 breaking, 1 compatible",
    ]


def test_json(folders):
    found = json.loads(folders.run("diff", "old", "new", "--format", "json").output)
    assert found[2] == {
        "file": "new/C.yaml",
        "line": 1,
        "column": 1,
        "rule": "op-added",
        "severity": "compatible",
        "message": "C: the op was added",
    }


def test_github(folders):
    assert folders.run("diff", "old", "new", "--format", "github").lines[1:] == [
        "::error file=old/B.yaml,line=1,col=1,title=op-removed::B: the op was removed",
        "::notice file=new/C.yaml,line=1,col=1,title=op-added::C: the op was added",
    ]


def test_mistakes_on_both_sides_come_in_the_format_asked_for(folders):
    folders.write("old/B.yaml", "name: B\nsumary: x")
    folders.write("new/C.yaml", "name: [")
    run = folders.run("diff", "old", "new", "--format", "json")
    assert run.status == 1
    assert [item["rule"] for item in json.loads(run.output)] == [
        "syntax",
        "unknown-key",
    ]


def test_a_change_to_a_base_shows_where_it_was_made(workspace):
    for side, text in (("old", OLD), ("new", NEW)):
        workspace.write(f"{side}/_base.yaml", text.removeprefix("name: A\n"))
        workspace.write(f"{side}/A.yaml", "name: A\nextends: _base")
    assert (
        workspace.run("diff", "old", "new").lines[0]
        == f"new/_base.yaml:2:18: {CHANGED}"
    )


@pytest.mark.parametrize(
    "sides",
    [("HEAD~1", "HEAD"), ("HEAD~", "specs"), ("HEAD@{1}:specs/", "HEAD:./specs")],
)
def test_revisions(workspace, commit, sides):
    commit({"specs/é b/A.yaml": OLD, "specs/.hidden/A.yaml": "[", "specs/a.txt": "["})
    commit({"specs/é b/A.yaml": NEW})
    run = workspace.run("diff", *sides)
    assert run.status == 1
    assert run.lines[0] == f"specs/é b/A.yaml:3:18: {CHANGED}"


def test_a_revision_uses_the_configured_folder_from_below_the_top(workspace, commit):
    settings = '[tool.opwright]\nspecs = "ops"'
    commit({"lib/pyproject.toml": settings, "lib/ops/A.yaml": OLD, "lib/src/a": ""})
    workspace.write("lib/ops/A.yaml", NEW)
    below = type(workspace)(workspace.root / "lib/src")
    for old in ("HEAD", "HEAD:lib/ops", "HEAD:../ops"):
        assert (
            below.run("diff", old, "../ops").lines[0]
            == f"../ops/A.yaml:3:18: {CHANGED}"
        )


def test_annotations_give_paths_from_the_top(workspace, commit):
    settings = '[tool.opwright]\nspecs = "ops"'
    files = {"ops/A.yaml": OLD, "ops/B.yaml": "name: B", "bad/A.yaml": "name: ["}
    commit({f"lib/{path}": text for path, text in files.items()})
    commit({"lib/pyproject.toml": settings, "lib/src/a": ""})
    workspace.write("lib/ops/A.yaml", NEW)
    (workspace.root / "lib/ops/B.yaml").unlink()
    below = type(workspace)(workspace.root / "lib/src")

    def files_in(*command):
        lines = below.run(*command, "--format", "github").lines
        return [line.partition("file=")[2].partition(",")[0] for line in lines]

    assert files_in("diff", "HEAD", "../ops") == ["lib/ops/A.yaml", "lib/ops/B.yaml"]
    assert files_in("check", "../bad") == ["lib/bad/A.yaml"]
    assert files_in("check", workspace.root / "lib/bad") == ["lib/bad/A.yaml"]
    assert files_in("diff", "HEAD:../bad", "../ops") == ["HEAD%3Alib/bad/A.yaml"]
    assert files_in("diff", "nowhere", "../ops") == ["nowhere"]


def test_a_revision_that_a_clone_lacks_gets_a_hint(workspace, commit):
    commit({"specs/A.yaml": OLD})
    commit({"specs/A.yaml": NEW})
    subprocess.run(["git", "branch", "other"], check=True)
    options = ["-q", "--depth=1", "--no-single-branch"]
    subprocess.run(["git", "clone", *options, workspace.root.as_uri(), "c"], check=True)
    clone = type(workspace)(workspace.root / "c")
    assert "shallow, so fetch" in clone.run("diff", "HEAD~1", "specs").output
    assert "did you mean 'origin/other'?" in clone.run("diff", "other", "specs").output
    assert "shallow" not in workspace.run("diff", "HEAD~2", "specs").output


def test_links_are_followed_within_the_revision(workspace, commit):
    specs = workspace.write("specs/sub/C.yaml", "name: C").parent.parent
    (specs / "A.yaml").symlink_to("../shared/A.txt")
    (specs / "more").symlink_to("../more")
    (specs / "sub/here").symlink_to("../sub")
    (specs / "sub/up").symlink_to("..")
    commit({"shared/A.txt": OLD, "more/B.yaml": "name: B"})
    workspace.write("shared/A.txt", NEW)
    assert workspace.run("diff", "HEAD", "specs").lines == [
        f"specs/A.yaml:3:18: {CHANGED}",
        "1 change: 1 breaking, 0 compatible",
    ]


@pytest.mark.parametrize(
    ("old", "message"),
    [
        (
            "nowhere",
            "nowhere:1:1: bad-revision there is no such folder or git revision",
        ),
        ("--output=x", "bad-revision there is no such folder or git revision"),
        ("HEAD\nHEAD", "bad-revision there is no such folder or git revision"),
        ("", "bad-revision there is no such folder or git revision"),
        ("HEAD:ops", "bad-revision the revision has no ops; name one as REV:path"),
        ("HEAD:../..", "is outside the git repository"),
        ("HEAD:bad", "HEAD:bad/A.yaml:2:1: unknown-key unknown key 'sumary'"),
        ("HEAD:text", "HEAD:text:1:1: no-specs there is no .yaml file"),
    ],
)
def test_bad_revisions(workspace, commit, old, message):
    commit({"specs/A.yaml": OLD, "bad/A.yaml": "name: A\nsumary: x", "text/a.txt": ""})
    run = workspace.run("diff", "--", old, "specs")
    assert run.status == 1
    assert message in run.output
    assert not (workspace.root / "x").exists()


def test_outside_a_repository(folders, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(folders.root.parent))
    run = folders.run("diff", "olf", "new")
    assert run.status == 1
    assert run.output.startswith(
        "olf:1:1: bad-revision there is no such folder, and git"
    )
