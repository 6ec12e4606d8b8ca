import os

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
def private_format_cache(tmp_path_factory):
    os.environ["OPWRIGHT_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Workspace(tmp_path) as workspace:
        yield workspace
