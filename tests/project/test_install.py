"""opwright as users get it: installed into a new environment, away from the checkout."""

import os
import re
import subprocess
import sys
import zipfile

import pytest

from tests.workspace import REPOSITORY

pytestmark = pytest.mark.wheel


def shell(script, folder, environment):
    path = f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=folder,
        env={**os.environ, "PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    command = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder]
    subprocess.run([*command, REPOSITORY], check=True, capture_output=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def environment(tmp_path_factory, wheel):
    folder = tmp_path_factory.mktemp("environment")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    shell(f"pip install '{wheel}[docs]' pytest", folder, folder)
    return folder


def test_the_wheel_adds_only_opwright_names(wheel):
    with zipfile.ZipFile(wheel) as archive:
        assert all(name.startswith("opwright") for name in archive.namelist())


def follow(name, environment, tmp_path):
    """A block titled with a path is saved there, any other is run. Gives the last folder."""
    page = (REPOSITORY / "docs" / name).read_text()
    folder = tmp_path
    pattern = r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```'
    for language, path, body in re.findall(pattern, page, re.M | re.S):
        if path:
            (folder / path).write_text(body)
        elif language == "python":
            (tmp_path / "block.py").write_text(body)
            shell(f"python '{tmp_path}/block.py'", folder, environment)
        elif language == "sh":
            folder = (
                tmp_path / shell(f"{body}pwd", folder, environment).splitlines()[-1]
            )
    return folder


def test_the_tutorial(environment, tmp_path):
    folder = follow("tutorial.md", environment, tmp_path)
    assert any(
        "threshold" in page.read_text() for page in folder.glob("site/**/*.html")
    )


def test_the_cpp_tutorial(environment, tmp_path):
    folder = follow("native.md", environment, tmp_path)
    (wheel,) = folder.glob("dist/*-cp311-abi3-*")
    with zipfile.ZipFile(wheel) as archive:
        binaries = [name for name in archive.namelist() if name.endswith(".so")]
    assert binaries == ["my_ops/__native.abi3.so"]

    # An editable install has a binary of its own, which must not hide a later build.
    script = """
        python -m venv .venv && .venv/bin/pip install --quiet -e .
        sed -i 's/+ shift/- shift/' kernels/scale_shift.h && opwright build
        .venv/bin/python -c 'import my_ops; print(my_ops.scale_shift([[5]], [1], shift=2))'
    """
    assert shell(script, folder, environment).endswith("[[3.]]\n")


def test_an_install_from_git_runs_the_main_job(environment, tmp_path):
    script = f"""
        pip install --force-reinstall --no-deps 'git+{REPOSITORY.as_uri()}'
        opwright init lib && cd lib && opwright generate && opwright check && pytest -q
        python '{REPOSITORY}/examples/demo.py'
    """
    assert "[9 8 6 3 5 1 4 7 2 0]" in shell(script, tmp_path, environment)


USES_THE_LIBRARY = """\
import pickle

import numpy as np

import solo
from solo.runtime import Graph, Session, errors, override_kernels
from solo.runtime.graph import verify

attrs = pickle.loads(pickle.dumps(solo.ScaleShift.Attrs().Shift(1)))
x = np.array([[1, 2]], "float32")
for _ in range(6):
    assert solo.scale_shift(x, [3, 4], attrs=attrs).tolist() == [[4, 9]]
try:
    solo.scale_shift(x, [3])
except errors.InvalidArgumentError as error:
    print(error)
assert solo.negate(1).dtype == "float32"
assert solo.negate(np.float64(1)) == -1

graph = Graph()
solo.Negate(graph, solo.ScaleShift(graph, x, [3, 4]), name="y")
graph = pickle.loads(pickle.dumps(graph))
assert not verify(graph)
assert Session(graph).run(["y"])[0].tolist() == [[-3, -8]]
with override_kernels({solo.Negate: np.positive}):
    assert solo.runtime.Session(graph).run(["y"])[0].tolist() == [[3, 8]]
"""
NEGATE = """\
name: Negate
inputs: {x: {dtype: T, shape: [...]}}
outputs: {y: {dtype: T, shape: [...]}}
attrs: {T: {type: dtype, choices: [floats]}}
kernel: numpy:negative
"""


def test_a_standalone_wheel_needs_numpy_alone(environment, tmp_path):
    shell("opwright init solo --standalone", tmp_path, environment)
    (tmp_path / "solo/specs/Negate.yaml").write_text(NEGATE)
    script = """
        (cd solo && opwright generate && pip wheel --no-deps --wheel-dir ../dist .)
        rm -r solo && python -m venv clean && clean/bin/pip install dist/*.whl
    """
    shell(script, tmp_path, environment)
    clean = tmp_path / "clean"
    installed = shell("pip freeze", tmp_path, clean).splitlines()
    assert [re.split("[= ]", line)[0] for line in installed] == ["numpy", "solo"]

    (tmp_path / "good.py").write_text(USES_THE_LIBRARY)
    assert shell("python good.py", tmp_path, clean).startswith("ScaleShift: scale")
    narrow = "import solo; solo.runtime.dtypes.to_numpy('bfloat16')"
    refusal = shell(f'! python -c "{narrow}" 2>&1', tmp_path, clean)
    assert "bfloat16 needs ml_dtypes" in refusal

    (tmp_path / "bad.py").write_text(
        "import solo\n"
        "solo.scale_shift([[1]], [1], shift='1')\n"
        "solo.runtime.Session(1)\n"
    )
    mypy = f"! '{sys.executable}' -m mypy --strict --python-executable clean/bin/python"
    report = shell(f"{mypy} good.py bad.py", tmp_path, clean)
    assert re.findall(r"^(\S+): error", report, re.M) == [
        "bad.py:2",
        "bad.py:3",
    ], report
