"""Libraries that carry their own runtime."""

import ast
import re
import sys
import tomllib

import pytest

import opwright_runtime
from opwright.standalone.copy import HEADER, SOURCE
from tests.workspace import SCALE_SHIFT, SCALE_SHIFT_KERNEL, Workspace

SETTINGS = '[tool.opwright]\npackage = "solo"\nstandalone = true\n'


@pytest.fixture
def project(workspace):
    workspace.write("pyproject.toml", SETTINGS)
    workspace.add_scale_shift()
    return workspace


def test_the_copy_is_the_runtime_under_a_header(project):
    assert project.run("generate").status == 0
    assert not (project.root / "generated/solo/runtime/torch").exists()
    assert project.run("generate", "--target", "torch", "--target", "jax").status == 0
    copy = project.snapshot("generated/solo/runtime")
    source = Workspace(SOURCE).snapshot(".")
    assert copy.keys() == source.keys()
    for path, text in copy.items():
        assert text.removeprefix(HEADER.encode()) == source[path]
    assert copy["__init__.py"].startswith(HEADER.encode())


def test_the_runtime_never_names_itself():
    """A copy has another name, so it needs relative imports and `__name__`."""
    for path in SOURCE.rglob("*.py"):
        assert "opwright_runtime" not in path.read_text(), path


def test_the_runtime_imports_nothing_but_numpy_when_it_loads():
    allowed = {"numpy", *sys.stdlib_module_names}
    for path in SOURCE.rglob("*.py"):
        extra = {"jax", "torch"} & set(path.relative_to(SOURCE).parts)
        for node in ast.parse(path.read_text()).body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                top = ast.unparse(node).split()[1].partition(".")[0]
                assert not top or top in allowed | extra, (path, top)


def test_no_output_names_the_shared_runtime(project):
    project.generate()
    assert not [
        p for p, text in project.snapshot().items() if b"opwright_runtime" in text
    ]
    run = project.spawn("pytest", "-q", "generated/tests")
    assert run.status == 0, run.output


def test_check_sees_a_copy_that_is_behind(project):
    project.generate()
    project.write("generated/solo/runtime/errors.py", HEADER)
    run = project.run("generate", "--formatter", "none", "--check")
    assert run.status == 1
    assert "solo/runtime/errors.py:1:1: outdated-output" in run.output


def test_the_flag_adds_the_copy_and_its_absence_removes_it(workspace):
    workspace.add_scale_shift()
    workspace.generate()
    before = workspace.snapshot()
    workspace.generate("--standalone")
    assert "ops/runtime/__init__.py" in workspace.snapshot()
    workspace.generate()
    assert workspace.snapshot() == before
    assert not (workspace.root / "generated/ops/runtime").exists()


def test_the_flag_beats_the_setting(project):
    project.generate("--no-standalone")
    assert "solo/runtime/__init__.py" not in project.snapshot()


def test_the_setting_must_be_a_boolean(project):
    project.write("pyproject.toml", SETTINGS.replace("true", '"true"'))
    assert (
        "3:1: config standalone must be true or false" in project.run("generate").output
    )


@pytest.mark.parametrize(
    ("setting", "name"), [("true", "runtime_"), ("false", "runtime")]
)
def test_an_op_named_runtime_makes_way_only_for_the_copy(project, setting, name):
    project.write("pyproject.toml", SETTINGS.replace("true", setting))
    project.write("specs/ScaleShift.yaml", SCALE_SHIFT.replace("ScaleShift", "Runtime"))
    ops = project.library("solo")
    assert getattr(ops, name) is ops.raw_ops.Runtime
    assert getattr(ops, name)([[1.0]], [2.0], shift=1) == 3


@pytest.mark.parametrize("command", ["generate", "check"])
@pytest.mark.parametrize("package", ["opwright_runtime.kernels", "opwright_kernels"])
def test_a_link_to_a_bundled_kernel_is_refused(project, command, package):
    link = f"{package}.activations:relu"
    project.write("specs/A.yaml", f"name: A\nkernel: {link}\n")
    run = project.spawn("opwright", command)
    assert run.status == 1
    assert f"specs/A.yaml:2:9: needs-opwright {link} is part of opwright" in run.output
    assert not project.snapshot()


def test_a_template_that_imports_the_shared_runtime_is_refused(project):
    project.write("mine/python/extra.py.jinja", "from opwright_runtime import Graph\n")
    run = project.run("generate", "--templates", "mine")
    assert run.status == 1
    assert "needs-opwright line 1 of solo/extra.py" in run.output
    assert "import {{ library.runtime }} instead" in run.output


def test_a_template_in_the_copys_place_is_refused(project):
    project.write("mine/python/runtime.py.jinja", "")
    run = project.run("generate", "--templates", "mine")
    assert run.status == 1
    assert "writes solo/runtime.py, where the runtime's copy goes" in run.output


@pytest.mark.parametrize("earlier", [None, "--no-standalone", "--standalone"])
def test_check_lets_kernels_import_the_copy(project, earlier):
    if earlier:
        project.generate(earlier)
    before = project.snapshot()
    kernels = project.root / "my_kernels.py"
    imports = "import solo.runtime.shapes\nfrom solo.runtime import errors\n"
    kernels.write_text(f"{imports}from solo import runtime\n{kernels.read_text()}")
    assert project.spawn("opwright", "check").lines == ["1 op: 0 errors, 0 warnings"]
    assert project.snapshot() == before


def test_check_finds_imports_of_opwright(project):
    project.write(
        "my_kernels.py", f"import helper\nimport opwright_runtime\n{SCALE_SHIFT_KERNEL}"
    )
    project.write("helper.py", "def later():\n    from opwright_tf import add\n")
    helper, kernels, _ = project.spawn("opwright", "check").lines
    assert helper.startswith("helper.py:2:5: needs-opwright this imports opwright_tf")
    assert re.match("my_kernels.py:2:1: .* import solo.runtime instead", kernels)


@pytest.mark.parametrize("flags", [[], ["--standalone"]])
def test_init_depends_on_what_the_library_needs(workspace, flags):
    assert workspace.run("init", ".", "--package", "solo", *flags).status == 0
    settings = tomllib.loads((workspace.root / "pyproject.toml").read_text())
    pinned = f"opwright>={opwright_runtime.__version__},<1"
    assert settings["project"]["dependencies"] == ["numpy>=2.1" if flags else pinned]
    assert ("solo/runtime/__init__.py" in workspace.snapshot()) == bool(flags)
    assert workspace.run("generate", "--check").status == 0
