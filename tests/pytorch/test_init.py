"""`init --target torch`."""

import re
import tomllib

import pytest

pytest.importorskip("torch")
pytestmark = pytest.mark.slow


@pytest.mark.parametrize("flags", [[], ["--standalone"]])
def test_a_new_project_works_at_once(workspace, flags):
    run = workspace.run("init", ".", "--package", "mine", "--target", "torch", *flags)
    assert run.status == 0, run.output
    files = workspace.snapshot(".")
    project = tomllib.loads(files["pyproject.toml"].decode())["project"]
    assert "torch>=2.8" in project["dependencies"]
    assert b"opwright generate --check" in files[".github/workflows/ci.yml"]
    assert workspace.run("generate", "--check").status == 0
    assert workspace.spawn("opwright", "check") == (0, "1 op: 0 errors, 0 warnings\n")

    (example,) = re.findall(r"```python\n(.*?)```", files["README.md"].decode(), re.S)
    workspace.write(
        "test_readme.py",
        f"{example}\ndef test_it():\n"
        "    assert (y.tolist(), scale.grad.tolist()) == ([[4, 9]], [1, 2])\n",
    )
    run = workspace.spawn("pytest", "-q")
    assert run.status == 0 and "skipped" not in run.lines[-1], run.output
