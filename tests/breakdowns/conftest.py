import pytest

from tests.support.server import Server

pytest.register_assert_rewrite("tests.breakdowns.watched")


@pytest.fixture
def app():
    with Server() as server:
        yield server
