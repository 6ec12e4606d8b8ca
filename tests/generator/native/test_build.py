"""`opwright build`, on the project that `init --native` writes."""

import os
import shlex
import subprocess
import sys

import pytest

KERNEL, SPEC = "kernels/scale_shift.h", "specs/basic/ScaleShift.yaml"
CALL = (
    "import mine; print(mine.scale_shift([[1.0, 2.0]], [3.0, 4.0], shift=1).tolist())"
)


@pytest.fixture
def project(workspace):
    run = workspace.run("init", ".", "--package", "mine", "--native")
    assert run.status == 0, run.output
    return workspace


def edit(project, path, old, new):
    text = (project.root / path).read_text()
    assert old in text
    project.write(path, text.replace(old, new).encode())


def call():
    """The last line that a call in a new process prints."""
    paths = ["generated", *filter(None, [os.environ.get("PYTHONPATH")])]
    done = subprocess.run(
        [sys.executable, "-B", "-c", CALL],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(paths)},
        capture_output=True,
        text=True,
    )
    return (done.stdout + done.stderr).splitlines()[-1]


def compiled(run):
    assert run.status == 0, run.output
    return {line.rpartition("/")[2] for line in run.lines if "Building" in line}


def test_a_call_without_a_binary_names_the_command(project):
    assert project.run("check") == (0, "1 op: 0 errors, 0 warnings\n")
    assert "mine has no binary; run `opwright build`" in call()


def test_a_missing_compiler_is_named(project, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    assert "CXX names no-such-compiler, which is missing" in project.run("build").output
    monkeypatch.delenv("CXX")
    monkeypatch.setenv("PATH", "")
    run = project.run("build")
    assert run.status == 1 and "install g++ or clang++" in run.output


def test_it_says_why_there_is_nothing_to_build(workspace):
    workspace.add_scale_shift()
    workspace.generate()
    assert 'put "native" among the targets' in workspace.run("build").output
    workspace.generate("--target", "native")
    assert "give a spec a back end" in workspace.run("build").output


def test_it_goes_with_a_frameworks_starter(workspace):
    workspace.run("init", ".", "--package", "mine", "--native", "--target", "torch")
    files = workspace.snapshot(".")
    assert b"arrays: torch" in files[SPEC] and KERNEL.encode() in files[SPEC]
    assert b'["native", "torch"]' in files["pyproject.toml"]


@pytest.mark.slow
def test_each_edit_is_refused_until_it_is_built(project):
    project.write("kernels/sign.h", "#define SIGN +")
    edit(project, KERNEL, " + shift", " SIGN shift")
    edit(project, KERNEL, "\ntemplate", '#include "sign.h"\ntemplate')
    project.write("version", "This is not <version>.")
    assert len(compiled(project.run("build"))) == 3
    assert call() == "[[4.0, 9.0]]"
    assert not compiled(project.run("build"))
    assert project.run("generate", "--check").status == 0

    project.write("kernels/sign.h", "#error oops")
    run = project.run("build")
    assert run.status == 1 and "sign.h:1:" in run.output and "oops" in run.output
    assert "sign.h has changed since the last build; run `opwright build`" in call()

    project.write("kernels/sign.h", "#define SIGN -")
    edit(project, SPEC, "default: 0.0", "default: 0.5")
    run = project.run("build")
    assert compiled(run) == {"scale_shift.entry.cpp.o"}
    assert "behind the specs; run `opwright generate`" in run.output
    assert call() == "[[2.0, 7.0]]"

    project.run("generate")
    assert "built from another spec; run `opwright build`" in call()
    assert project.spawn("pytest", "-qx").status == 1

    project.write(KERNEL, '#include "mine/scale_shift.h"')
    run = project.run("build")
    assert run.status == 1 and "ScaleShift::Compute" in run.output


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="--sanitize needs Linux")
def test_the_sanitizer_catches_an_overrun(project):
    overrun = "if (a.N > 2 && a.C > 0) a.y(a.N, 0) = 0;\n  return {};"
    edit(project, KERNEL, "return {};", overrun)
    run = project.run("build", "--sanitize")
    assert run.status == 0, run.output
    assert "the binary is sanitized; start Python with LD_PRELOAD=" in call()
    *variables, _, option = shlex.split(run.lines[-1].partition("run: ")[2])
    environment = {**os.environ, **dict(each.split("=", 1) for each in variables)}
    run = project.spawn("pytest", option, "-v", env=environment)
    assert run.status != 0 and "test_example_1 PASSED" in run.output, run.output
    assert "heap-buffer-overflow" in run.output and f"{KERNEL}:11" in run.output
