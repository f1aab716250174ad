from tests.runner.conftest import app, folder

__all__ = ["app", "folder"]
