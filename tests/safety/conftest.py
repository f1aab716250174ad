from tests.runner.conftest import app, folder  # noqa: F401
