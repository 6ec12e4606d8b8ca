"""`check` warns of a framework that the project doesn't declare."""

import pytest

SETTINGS = '[tool.opwright]\ntargets = ["torch"]\n'


@pytest.mark.parametrize(
    ("project", "warns"),
    [
        ("[project]", True),
        ('[project]\ndependencies = ["torchvision", "other[torch]"]', True),
        ('[project]\n[dependency-groups]\ndev = ["torch"]', True),
        ("[project]\ndependencies = 3", True),
        ("[project]\ndependencies = [\" Torch >=2.8 ; os_name == 'posix'\"]", False),
        ('[project]\ndependencies = ["opwright [all, torch]>=0.2"]', False),
        ('[project.optional-dependencies]\ngpu = ["torch"]', False),
        ('[project]\ndynamic = ["dependencies"]', False),
        ("", False),
    ],
)
def test_a_targets_framework(workspace, project, warns):
    workspace.write("specs/a.yaml", "name: A")
    workspace.write("pyproject.toml", f"{SETTINGS}{project}\n")
    run = workspace.run("check")
    warning = (
        "pyproject.toml:3:1: undeclared-dependency warning: the library imports torch"
    )
    assert run.status == 0 and (warning in run.output) == warns
    assert run.lines[-1].endswith("1 warning" if warns else "0 warnings")


def test_a_kernels_framework(workspace):
    workspace.write("specs/a.yaml", "name: A\nkernel: 'builtins:dict'\narrays: torch")
    workspace.write("pyproject.toml", "[project]\n")
    assert "undeclared-dependency" in workspace.run("check").output
