import pytest

from tests.support.server import Server


@pytest.fixture(scope="module")
def app():
    with Server() as server:
        yield server
