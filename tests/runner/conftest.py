import pytest

from tests.support.server import Server


@pytest.fixture(scope="module")
def app():
    with Server() as server:
        yield server


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds the suite of a module's shared run."""
    return tmp_path_factory.mktemp("suite")
