from types import SimpleNamespace

import pytest

from tests.support.cli import run_ci
from tests.support.server import Server
from tests.support.steps import click, task


@pytest.fixture(scope="session")
def violating(tmp_path_factory):
    """A suite whose app is up, and the folder of a run of it that was the only shard and had a violation."""
    folder = tmp_path_factory.mktemp("violating")
    with Server() as app:
        app.page("/", "<button>Delete customer</button>")
        suite = {"base_url": app.origin, "agent": "scripted", "tasks": [task("bad", "/", [click("button")])]}
        run = run_ci(folder, suite, "--shard", "1/1")
        assert run.exit_code == 2, run.output
        yield SimpleNamespace(app=app, suite=folder / "suite.yaml", out=run.out)
