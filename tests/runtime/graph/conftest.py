import pytest

from opwright_runtime import Graph, fresh_state


@pytest.fixture
def graph():
    with fresh_state():
        yield Graph()
