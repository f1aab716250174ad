import pytest

from tests.agents.console import PAGE
from tests.support.server import Server


@pytest.fixture(scope="module")
def app():
    with Server() as server:
        server.page("/", PAGE)
        yield server
