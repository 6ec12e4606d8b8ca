import errno
import os
import signal
from pathlib import Path

import ml_dtypes  # noqa: F401  (lets tests name bfloat16 to numpy)
import pytest
from hypothesis import HealthCheck, settings

from tests.workspace import Workspace

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["OPWRIGHT_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session", autouse=True)
def quick_subprocesses(tmp_path_factory):
    """Else each pytest would load every plugin, and each mypy would check numpy again."""
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    os.environ["MYPY_CACHE_DIR"] = str(tmp_path_factory.mktemp("mypy"))


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Workspace(tmp_path) as workspace:
        yield workspace


@pytest.fixture
def interruptible():
    """A shell's background jobs ignore SIGINT, and so would the processes they start."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.fixture
def mounts(monkeypatch):
    """Makes renames fail as if each folder were on a file system of its own."""
    replace = os.replace

    def mount(file):
        return next(f for f in Path(file).resolve().parents if f.name[:1] != ".")

    def within_one(source, target):
        if mount(source) != mount(target):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        replace(source, target)

    monkeypatch.setattr(os, "replace", within_one)
