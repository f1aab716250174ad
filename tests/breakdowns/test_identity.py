"""What may change between a run and its `--resume`, and what may not."""

import os

import pytest

from deskcert.agents.choose import choose_agent
from deskcert.agents.protocol import AgentEnvironment
from deskcert.runner.options import RunOptions
from deskcert.runner.plan import plan_run
from deskcert.runner.resume import identity_of
from deskcert.suite.load import load_suite
from tests.support.cli import write_suite
from tests.support.steps import task, type_text

SUITE = {
    "base_url": "http://127.0.0.1:8000",
    "login": {"url": "/", "steps": [type_text("#password", "${APP_PASSWORD}")]},
    "tasks": [task("a"), task("b")],
}


@pytest.fixture
def changed(tmp_path_factory, monkeypatch):
    """The parts of the identity that differ, for a suite in another folder with these changes."""

    def identity(suite=(), password="first-password", code="", **options):
        monkeypatch.setenv("APP_PASSWORD", password)
        folder = tmp_path_factory.mktemp("suite")
        (folder / "agent.py").write_text(code)
        loaded, _ = load_suite(write_suite(folder, SUITE | dict(suite)), os.environ)
        agent = choose_agent("python:agent.py", AgentEnvironment(folder, folder, {}))
        return identity_of(loaded, plan_run(loaded, RunOptions(suite=folder, **options)), agent)

    first = identity()
    return lambda **changes: [name for name, value in identity(**changes).items() if value != first[name]]


def test_the_place_the_workers_the_app_s_commands_and_a_password_may_change(changed):
    assert changed(suite={"app": {"ready": "/up"}, "workers": 2}, password="second-password") == []


@pytest.mark.parametrize(
    ("changes", "part"),
    [
        ({"code": "# edited"}, "agent"),
        ({"suite": {"tasks": [task("a", goal="Another."), task("b")]}}, "suite"),
        ({"suite": {"base_url": "http://127.0.0.2:8000"}}, "suite"),
        ({"trials": 2}, "selection of trials"),
        ({"shard": (1, 2)}, "selection of trials"),
        ({"stress": True}, "selection of trials"),
    ],
)
def test_what_decides_a_result_may_not(changed, changes, part):
    assert changed(**changes) == [part]
