"""An undeclared credential is hidden by every command, also when it is made during the run."""

import json

import pytest

from tests.agents.console import everything_written
from tests.support.cli import deskcert, run_ci, write_suite
from tests.support.server import Server
from tests.support.steps import task

pytestmark = pytest.mark.xdist_group("every-command")

COOKIE, TOKEN, ENV = "sess71c0de55aa9b3e2f4d68", "pvw8f3a1c9e7b5d20461", {"NEW_PASSWORD": "sunshine-and-rain"}
STATE = json.dumps({"cookies": [{"name": "app", "value": COOKIE, "domain": "127.0.0.1", "path": "/"}]})
AGENT = """
class Adapter:
    def next_action(self, seen):
        steps = [{"type": "fill", "selector": "input", "value": seen.goal}, {"type": "press", "key": "Enter"}]
        return [*steps, {"type": "finish"}][seen.step_index]
"""


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("every-command")
    (folder / "fresh.json").write_text(STATE)
    (folder / "agent.py").write_text(AGENT)
    with Server() as app:
        app.page("/", f"<p>Session {COOKIE}</p><form method=post action=/save><input name=new></form>")
        saved = [{"type": "request_made", "method": "POST", "path": "/save"}]
        suite = {
            "base_url": app.origin,
            "app": {"reset": "cp fresh.json state.json"},
            "login": {"storage_state": "state.json"},
            "tasks": [task("save", "/", criteria=saved, goal="${NEW_PASSWORD}")],
        }
        yield run_ci(folder, suite, "-a", "python:agent.py", env=ENV), app, folder


def test_a_session_that_the_reset_saves_is_hidden(played):
    run, _, _ = played
    assert run.exit_code == 0, run.output
    assert "Session [REDACTED]" in (run.out / "trials/save/1/tree-1.txt").read_text()
    assert COOKIE not in everything_written(run)


def test_a_replay_types_the_suite_s_variable_again(played):
    run, app, folder = played
    done = deskcert("replay", run.out, "-s", "suite.yaml", cwd=folder, env=ENV)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [sent.body for sent in app.arrivals("/save")] == [b"new=sunshine-and-rain"] * 2


def test_a_draft_holds_neither_the_address_s_token_nor_the_session(tmp_path):
    (tmp_path / "state.json").write_text(STATE)
    with Server() as app:
        app.page("/", f"<h1>Home</h1><a href='/list?token={TOKEN}'>List</a><a href='/me?s={COOKIE}'>Me</a>")
        app.page("/list", "<h1>The list</h1>")
        app.page("/me", "<h1>About me</h1>")
        url = app.url(f"/?token={TOKEN}")
        done = deskcert("init", "--url", url, "--storage-state", "state.json", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    written = done.stdout + "".join(path.read_text() for path in tmp_path.rglob("*.yaml"))
    assert [secret for secret in (TOKEN, COOKIE) if secret in written] == []
    assert "?token=${APP_TOKEN}" in written
    assert "/me?s=[REDACTED]" in written


def test_validate_quotes_a_malformed_address_without_its_login(tmp_path):
    suite = write_suite(tmp_path, {"base_url": "htp://qa:made-up-pw@127.0.0.1", "tasks": [task("a")]})
    done = deskcert("validate", suite)
    assert (done.returncode, "127.0.0.1" in done.stderr) == (1, True)
    assert "made-up-pw" not in done.stderr
