import os

import pytest

from opwright.spec.loader import load_specs


def run_import(workspace, names, *options):
    workspace.write("ops.pbtxt", "".join(f'op {{ name: "{n}" }}' for n in names))
    return workspace.run("import", "tf", "ops.pbtxt", "--out", "specs", *options)


@pytest.mark.parametrize("content", [b"name: A\n", b"\xef\xbb\xbfname: A\r\n"])
def test_an_identical_file_is_left_untouched(workspace, content):
    file = workspace.write("specs/A.yaml", content)
    os.utime(file, (1, 1))
    run = run_import(workspace, ["A"], "--force")
    assert run == (0, "specs: 1 op, 0 written, 1 unchanged\n")
    assert file.stat().st_mtime == 1


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("A.yaml", b"# A comment.\nname: A\n"),
        ("math/renamed.YML", b"name: A\nsummary: Mine.\n"),
        ("math/A.yaml", b"name: [half way through"),
        ("A.yaml", b""),
    ],
)
def test_an_edited_spec_is_overwritten_only_by_force(workspace, path, content):
    workspace.write(f"specs/{path}", content)
    assert run_import(workspace, ["A", "B"]).lines == [
        f"specs/{path}:1:1: edited warning: this spec of A differs from the "
        "registry's, and was kept; --force overwrites it",
        "specs: 2 ops, 1 written, 0 unchanged, 1 skipped (--force overwrites)",
    ]
    assert workspace.snapshot("specs") == {path: content, "B.yaml": b"name: B\n"}
    run_import(workspace, ["A", "B"], "--force")
    assert workspace.snapshot("specs") == {path: b"name: A\n", "B.yaml": b"name: B\n"}


def test_another_ops_file_is_never_overwritten(workspace):
    workspace.write("specs/A.yaml", "name: Mine\n")
    run_import(workspace, ["A"], "--force")
    files = workspace.snapshot("specs")
    assert files == {"A.yaml": b"name: Mine\n", "A_.yaml": b"name: A\n"}


def test_a_file_that_may_hold_any_op_stops_the_import(workspace):
    workspace.write("specs/other.yaml", "name: [")
    run = run_import(workspace, ["A"])
    assert run.status == 1
    assert "syntax can't tell which op this file holds: " in run.output
    assert list(workspace.snapshot("specs")) == ["other.yaml"]


def test_file_names_are_safe_and_distinct_in_any_case(workspace):
    names = ["../Up", "Aux", "FFT", "Fft", "_Arg", "a/b", "é" * 120]
    run_import(workspace, names)
    assert sorted(workspace.snapshot("specs")) == [
        f"{stem}.yaml"
        for stem in ("Arg_", "Aux_", "FFT", "Fft_", "Up___", "_" * 120, "a_b")
    ]
    assert [spec.op.name for spec in load_specs(workspace.root / "specs")] == names
    assert run_import(workspace, names).output.endswith("0 written, 7 unchanged\n")


def test_force_writes_through_a_link(workspace, mounts):
    target = workspace.write("elsewhere/A.yaml", "name: A\nsummary: Mine.\n")
    (workspace.root / "specs").mkdir()
    (workspace.root / "specs/A.yaml").symlink_to(target)
    run_import(workspace, ["A"], "--force")
    assert (workspace.root / "specs/A.yaml").is_symlink()
    assert target.read_text() == "name: A\n"


def test_a_failure_while_writing_is_undone(workspace, monkeypatch):
    workspace.write("specs/A.yaml", "name: A\nsummary: Mine.\n")
    before, replace = workspace.snapshot("specs"), os.replace

    def fail_on_c(source, target):
        if target.name == "C.yaml":
            raise OSError(28, "No space left on device", "specs/C.yaml")
        replace(source, target)

    monkeypatch.setattr(os, "replace", fail_on_c)
    run = run_import(workspace, ["A", "B", "C"], "--force")
    assert run == (1, "specs/C.yaml:1:1: io No space left on device\n")
    assert workspace.snapshot("specs") == before


def test_out_must_be_a_folder(workspace):
    workspace.write("specs", "text")
    run = run_import(workspace, ["A"])
    assert run == (1, "specs:1:1: not-a-folder --out must name a folder\n")
