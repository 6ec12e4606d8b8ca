import os
import shutil

import pytest

from opwright.site import publishing


@pytest.fixture
def generated(workspace):
    workspace.write("specs/a.yaml", "name: A")
    workspace.write("specs/b.yaml", "name: B")
    workspace.generate()
    return workspace.root / "generated"


def change_specs(workspace):
    """An edit, a removal and an addition."""
    workspace.write("specs/a.yaml", "name: A\nsummary: New.")
    workspace.write("specs/b.yaml", "name: C")


def test_only_changed_files_are_touched(workspace, generated):
    for file in generated.rglob("*"):
        os.utime(file, (0, 0))
    workspace.write("specs/a.yaml", "name: A\ndescription: New.")
    workspace.generate()
    touched = {
        f.name for f in generated.rglob("*") if f.is_file() and f.stat().st_mtime
    }
    assert touched == {"_a.py", "A.md"}


def test_stale_files_go_and_users_files_stay(workspace, generated):
    shutil.copy(generated / "ops/_b.py", generated / "ops/my_copy.py")
    workspace.write("generated/docs/B.md", "I rewrote this page.")
    change_specs(workspace)
    workspace.generate()
    files = workspace.snapshot()
    assert {"ops/my_copy.py", "docs/B.md", "ops/_c.py"} <= files.keys()
    assert not {"ops/_b.py", "tests/test_b.py"} & files.keys()


def test_a_renamed_package_leaves_no_folder(workspace, generated):
    workspace.generate("--package", "other")
    assert not (generated / "ops").exists()


@pytest.mark.parametrize("kind", ["file", "folder", "link"])
def test_a_foreign_file_in_the_way_stops_the_run(workspace, generated, kind):
    target, elsewhere = generated / "ops/_c.py", workspace.write("mine.py", "mine")
    if kind == "link":
        target.symlink_to(elsewhere)
    else:
        workspace.write(target if kind == "file" else target / "x", "mine")
    change_specs(workspace)
    before = workspace.snapshot()
    run = workspace.run("generate", "--formatter", "none")
    assert run.output.startswith(
        "generated/ops/_c.py:1:1: foreign-file opwright didn't"
    )
    assert (run.status, workspace.snapshot()) == (1, before)


def test_out_is_a_file(workspace):
    workspace.write("specs/a.yaml", "name: A")
    workspace.write("generated", "mine")
    assert "generated:1:1: foreign-file" in workspace.run("generate").output


def test_the_manifest_cannot_reach_outside(workspace, generated):
    outside = workspace.write("other/x.py", (generated / "ops/_a.py").read_bytes())
    with (generated / ".opwright-manifest").open("a") as manifest:
        manifest.write(f"../other/x.py\n{outside}\n")
    workspace.generate()
    assert outside.exists()


def test_a_lost_manifest_is_written_again(workspace, generated):
    (generated / ".opwright-manifest").unlink()
    workspace.write("specs/a.yaml", "name: A\nsummary: New.")
    workspace.generate()
    assert b"ops/_a.py" in workspace.snapshot()[".opwright-manifest"]


def test_check_reports_each_difference_and_writes_nothing(workspace, generated):
    check = ("generate", "--check", "--formatter", "none")
    assert workspace.run(*check).status == 0
    change_specs(workspace)
    before = workspace.snapshot()
    run = workspace.run(*check)
    assert (run.status, workspace.snapshot()) == (1, before)
    for finding in ("_a.py:1:1: outdated", "_b.py:1:1: stale", "_c.py:1:1: missing"):
        assert f"generated/ops/{finding}-output" in run.output


def test_line_endings_that_git_changed_are_no_difference(workspace, generated):
    for path, content in workspace.snapshot().items():
        (generated / path).write_bytes(content.replace(b"\n", b"\r\n"))
    assert workspace.run("generate", "--check", "--formatter", "none").status == 0


def break_rename(monkeypatch, number, action):
    calls, replace = iter(range(1000)), os.replace

    def breaking(source, target):
        if next(calls) == number:
            action()
        replace(source, target)

    monkeypatch.setattr(os, "replace", breaking)


def test_subfolders_on_other_file_systems(workspace, generated, mounts):
    change_specs(workspace)
    workspace.generate()
    workspace.generate("--out", "clean")
    assert workspace.snapshot() == workspace.snapshot("clean")


def test_a_failed_run_leaves_no_new_folder(workspace, generated, monkeypatch):
    def fail():
        raise OSError(28, "No space left on device")

    before = sorted(generated.rglob("*"))
    break_rename(monkeypatch, 3, fail)
    assert workspace.run("generate", "--package", "other").status == 1
    assert sorted(generated.rglob("*")) == before


@pytest.mark.parametrize("number", [0, 1, 4, 8])
def test_a_failed_run_changes_nothing(
    workspace, generated, mounts, monkeypatch, number
):
    def fail():
        raise OSError(28, "No space left on device", "generated")

    change_specs(workspace)
    before = workspace.snapshot()
    break_rename(monkeypatch, number, fail)
    run = workspace.run("generate", "--formatter", "none")
    assert run == (1, "generated:1:1: io No space left on device\n")
    assert workspace.snapshot() == before


@pytest.mark.parametrize("number", [0, 1, 4, 8])
def test_the_run_after_a_killed_one_puts_all_right(
    workspace, generated, monkeypatch, number
):
    change_specs(workspace)
    with monkeypatch.context() as patch:
        killed = workspace.root / "killed"
        break_rename(patch, number, lambda: shutil.copytree(generated, killed))
        workspace.generate()
    workspace.write("specs/b.yaml", "name: D")
    workspace.generate("--out", "killed")
    workspace.generate("--out", "clean")
    assert workspace.snapshot("killed") == workspace.snapshot("clean")


@pytest.mark.slow
def test_output_is_the_same_under_any_seed_locale_and_folder(workspace):
    workspace.add_scale_shift()
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    workspace.write("specs/é/a.yaml", "name: A\nsummary: Très bon.")
    for seed, locale, folder in [("1", {}, "."), ("2", plain, "specs")]:
        paths = [workspace.root / "specs", "--out", workspace.root / seed]
        environment = {**os.environ, **locale, "PYTHONHASHSEED": seed}
        cwd = workspace.root / folder
        run = workspace.spawn("opwright", "generate", *paths, env=environment, cwd=cwd)
        assert run.status == 0, run.output
    assert workspace.snapshot("1") == workspace.snapshot("2")
    assert workspace.spawn("black", "--check", "1").status == 0
    for path in ("ops/_a.py", "docs/A.md", "tests/test_a.py"):
        assert (
            "Generated by opwright from é/a.yaml".encode()
            in workspace.snapshot("1")[path]
        )


def test_ruff_can_format_instead(workspace):
    workspace.add_scale_shift()
    assert workspace.run("generate", "--formatter", "ruff").status == 0
    assert workspace.spawn("ruff", "format", "--check", "generated/ops").status == 0


def test_a_site_with_subfolders_on_other_file_systems(workspace, mounts):
    for side, name in (("old", "a/1.html"), ("new", "b/2.html")):
        workspace.write(f"{side}/{name}", side)
        publishing.publish(workspace.root / side, workspace.root / "site")
    assert workspace.snapshot("site").keys() == {".opwright-site", "b/2.html"}
    assert not (workspace.root / "site/a").exists()


@pytest.mark.parametrize("number", range(3))
def test_a_killed_run_orphans_no_picture(workspace, monkeypatch, number):
    workspace.write("specs/a.yaml", "name: A\ndescription: '![It](it.png)'")
    workspace.write("specs/it.png", "one")
    workspace.generate()
    workspace.write("specs/it.png", "two")
    with monkeypatch.context() as patch:
        out, killed = workspace.root / "generated", workspace.root / "killed"
        break_rename(patch, number, lambda: shutil.copytree(out, killed))
        workspace.generate()
    assert (killed / "docs/pictures/it.png").exists()
    workspace.write("specs/a.yaml", "name: A")
    workspace.generate("--out", "killed")
    assert not (killed / "docs/pictures").exists()


def test_a_site_that_a_release_wrote_is_brought_up_to_date(workspace):
    names = ["#1/index.html", "404.html", "a\tb/index.html", "index.html"]
    header = "# Generated by opwright: the files of this site."
    workspace.write("site/.opwright-site", "\n".join([header, *names, ""]))
    for name in (*names, "CNAME"):
        workspace.write(f"site/{name}", "old")
    workspace.write("built/index.html", "new")
    publishing.publish(workspace.root / "built", workspace.root / "site")
    assert workspace.snapshot("site") == {
        ".opwright-site": f"{header}\nindex.html\n".encode(),
        "CNAME": b"old",
        "index.html": b"new",
    }
