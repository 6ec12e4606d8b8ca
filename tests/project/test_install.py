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


def test_the_tutorial(environment, tmp_path):
    """Follows the page: a block titled with a path is saved there, any other is run."""
    page = (REPOSITORY / "docs/tutorial.md").read_text()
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
    assert any(
        "threshold" in page.read_text() for page in folder.glob("site/**/*.html")
    )


def test_an_install_from_git_runs_the_main_job(environment, tmp_path):
    script = f"""
        pip install --force-reinstall --no-deps 'git+{REPOSITORY.as_uri()}'
        opwright init lib && cd lib && opwright generate && opwright check && pytest -q
        python '{REPOSITORY}/examples/demo.py'
    """
    assert "[9 8 6 3 5 1 4 7 2 0]" in shell(script, tmp_path, environment)
