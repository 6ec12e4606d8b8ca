"""Generated code that meets an older runtime says so when it is imported."""

import pytest

import opwright_runtime
from opwright_runtime import __version__, library


@pytest.fixture
def project(workspace):
    workspace.add_scale_shift()
    workspace.generate("--package", "my_ops")
    return workspace


def test_an_older_runtime_is_refused(project, monkeypatch):
    monkeypatch.syspath_prepend(project.root / "generated")
    monkeypatch.setattr(opwright_runtime, "__version__", "0.1.10")
    message = f"my_ops needs opwright {__version__} or later, but 0.1.10 is installed"
    with pytest.raises(ImportError, match=message):
        __import__("my_ops")


@pytest.mark.parametrize("installed", ["0.9.0", "0.9.1", "0.10.0", "1.0.0rc1"])
def test_the_same_or_a_later_runtime_is_accepted(monkeypatch, installed):
    monkeypatch.setattr(opwright_runtime, "__version__", installed)
    library.require_version("0.9.0", "my_ops")
    with pytest.raises(ImportError):
        library.require_version("1.0.1", "my_ops")


def test_the_command_prints_the_runtimes_version(workspace):
    assert workspace.run("--version").lines == [f"opwright {__version__}"]
