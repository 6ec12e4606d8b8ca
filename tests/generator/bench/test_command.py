"""`opwright bench`, with its worker process."""

import io
import json
import re

import pytest

from tests.workspace import REPOSITORY

TWICE = """\
name: Twice
inputs: {x: {dtype: float32, shape: [N, D]}}
outputs: {y: {dtype: float32, shape: x.shape}}
kernel: k:twice
benchmarks: [{N: 4, D: 300}]
"""
KERNELS = """
    import os, signal
    def twice(x):
        print("noise")
        return 2 * x
    def thrice(x): return 3 * x
    def crashes(x): os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.fixture
def project(workspace):
    workspace.write("specs/Twice.yaml", TWICE)
    workspace.write("k.py", KERNELS)
    return workspace


def rows_of(run):
    return {row["backend"]: row for row in json.loads(run.output)}


def test_each_back_end_is_timed_or_says_why_not(project):
    backends = """backends:
      crashes: {kernel: "k:crashes"}
      right: {kernel: "k:twice"}
      small: {kernel: "k:twice", when: D < 100}
      gpu: {kernel: "k:twice", arrays: torch, device: no_such_device}
      wrong: {kernel: "k:thrice"}"""
    project.write("specs/Twice.yaml", TWICE + backends)
    run = project.run("bench", "--format", "json")
    rows = rows_of(run)
    assert run.status == 1 and not (project.root / "generated").exists()
    assert {name: row["status"] for name, row in rows.items()} == {
        **dict.fromkeys(["reference", "right"], "timed"),
        **dict.fromkeys(["crashes", "wrong"], "wrong"),
        **dict.fromkeys(["small", "gpu"], "skipped"),
    }
    right, reference = rows["right"], rows["reference"]
    assert right["call"] == "x=float32[4, 300]" and right["peak_bytes"] >= 4800
    assert right["ratio"] == pytest.approx(right["seconds"] / reference["seconds"])
    assert right["bytes_per_second"] == pytest.approx(9600 / right["seconds"])
    assert rows["wrong"]["seconds"] is None and rows["wrong"]["ratio"] is None
    assert rows["crashes"]["reason"].startswith("the process died: Killed")
    assert rows["small"]["reason"] == "it needs D < 100"


def test_the_manuals_example_runs(workspace):
    page = (REPOSITORY / "docs/bench.md").read_text()
    blocks = dict(re.findall(r"^```(\w+)\n(.*?)^```", page, re.M | re.S)[::-1])
    workspace.write("specs/RmsNorm.yaml", blocks["yaml"].replace("512", "2"))
    workspace.write("my_kernels.py", blocks["python"])
    run = workspace.run(*blocks["sh"].split()[1:])

    def without_figures(text):
        text = re.sub(r"[\d.,]+( ([num]?s|[kMGT]?B)\b)?", "", text)
        return text.split()

    assert run.status == 0, run.output
    assert without_figures(run.output) == without_figures(blocks["text"])


def test_a_candidate_that_never_ran_fails(project):
    run = project.run("bench", "twice", "--kernel", "k:twcie")
    assert run.status == 1 and "cannot load k:twcie" in run.output


def test_an_old_version_of_a_standalone_library(project):
    project.write("specs/Twice.yaml", TWICE + "since: 1")
    project.write(
        "specs/New.yaml", "name: Twice\nextends: Twice\nsince: 2\nkernel: k:thrice"
    )
    project.generate("--package", "alone", "--standalone")
    project.write("fast.py", "import alone.runtime\ndef twice(x): return x + x")
    run = project.run("bench", "Twice@1", "--kernel", "fast:twice")
    assert (run.status, run.lines[-1]) == (0, "1 op: 2 timed, 0 wrong, 0 skipped")


def test_an_oversized_call_is_refused(project):
    project.write("specs/Twice.yaml", TWICE.replace("4,", "4000000000,"))
    run = project.run("bench")
    assert run.status == 1
    assert (
        "specs/Twice.yaml:5:14: the call has at least 1,200,000,000,000" in run.output
    )


def test_a_terminal_shows_progress(project, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr("tests.workspace.io", type("io", (), {"StringIO": Terminal}))
    assert "\r[1/1] Twice, call 1 of 1: reference" in project.run("bench").output


@pytest.mark.parametrize(
    "words, status, message",
    [
        (["Twcie"], 1, "no op is named 'Twcie'; did you mean 'Twice'?"),
        (["Twice@2"], 1, "the library has no versions"),
        (["--kernel", "k.twice"], 2, "module:function"),
        (["--kernel", "k:twice"], 2, "name the one op"),
        (["--arrays", "torch"], 2, "it describes --kernel"),
    ],
)
def test_a_mistaken_command(project, words, status, message):
    project.write("specs/Other.yaml", "name: Other\nextends: Twice")
    run = project.run("bench", *words)
    assert run.status == status and message in run.output
