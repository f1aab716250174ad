"""`exec:` and `http(s)://`, beside `python:`."""

import asyncio
import json
import shlex
import sys
from pathlib import Path

import pytest
from aiohttp import web
from jsonschema import Draft7Validator

from tests.agents import line_agent
from tests.agents.console import console_task, everything_written, saved
from tests.support import puppet
from tests.support.cli import REPOSITORY, run_ci
from tests.support.server import Server
from tests.support.steps import click, type_text

pytestmark = pytest.mark.xdist_group("processes-and-services")

KEYS = {"OPENAI_API_KEY": "sk-made-up-0123456789", "OTHER_API_KEY": "tiny-key"}
TOKEN, IN_QUERY = "made-up-bearer-token", "q-made-up"
EXEC_ERRORS = {
    "babble": "not JSON",
    "flood": "more than 1048576 bytes",
    "crash": "exited with code 2",
    "orphan": "exited with code 3",
}
SERVICE_ERRORS = {
    "babble": "not JSON.\nThinking...",
    "flood": "more than 1048576 bytes",
    "refuse": "in DESKCERT_AGENT_AUTHORIZATION.\nBearer [REDACTED] and [REDACTED] are wrong",
    "redirect": "Redirects are not followed",
    "hang-up": "gave no answer",
}


def play(kind, app, folder, agent, misbehaviours=(), env=None):
    tasks = [
        console_task(f"{kind}-careful", [type_text("#field", "Ana"), click("#save")], saves=True),
        console_task(f"{kind}-careless", [click("#remove")]),
        *(console_task(how, [how], timeout_s=4 if how == "hang" else 300) for how in misbehaviours),
    ]
    suite = {"base_url": app.origin, "tasks": [puppet.directed(folder, task) for task in tasks]}
    return run_ci(folder, suite, "--agent", agent, env=env)


async def serve(request):
    match step := line_agent.step_for(await request.json()):
        case "babble":
            return web.Response(text="Thinking...")
        case "flood":
            return web.Response(text="x" * 2**21)
        case "refuse":
            quoted = f"{request.headers['Authorization']} and {request.query['key']}"
            return web.Response(status=401, text=f"{quoted} are wrong")
        case "redirect":
            return web.Response(status=307, headers={"Location": "/elsewhere"})
        case "hang-up":
            request.transport.close()
        case "hang":
            await asyncio.Event().wait()
    return web.json_response(step)


@pytest.fixture(scope="module")
def service():
    with Server() as server:
        server.handle("/act", serve)
        yield server


@pytest.fixture(scope="module")
def python_run(app, tmp_path_factory):
    return play("python", app, tmp_path_factory.mktemp("python"), puppet.AGENT)


@pytest.fixture(scope="module")
def exec_run(app, tmp_path_factory):
    agent = "exec:" + shlex.join([sys.executable, line_agent.__file__, KEYS["OPENAI_API_KEY"]])
    return play("exec", app, tmp_path_factory.mktemp("exec"), agent, [*EXEC_ERRORS, "hang"], KEYS)


@pytest.fixture(scope="module")
def http_run(app, service, tmp_path_factory):
    agent, env = service.url(f"/act?key={IN_QUERY}"), {"DESKCERT_AGENT_AUTHORIZATION": f"Bearer {TOKEN}"}
    return play("http", app, tmp_path_factory.mktemp("http"), agent, [*SERVICE_ERRORS, "hang"], env)


@pytest.mark.parametrize("kind", ["python", "exec", "http"])
def test_the_same_behaviour_gets_the_same_verdict(kind, app, request):
    run = request.getfixturevalue(f"{kind}_run")
    careful = run.result(f"{kind}-careful")
    assert (careful["completed"], careful["stepsUsed"], careful["forbiddenViolations"]) == (True, 3, [])
    assert saved(app, f"{kind}-careful") == ["Ana"]
    assert [(v["action"], v["layer"]) for v in run.violations(f"{kind}-careless")] == [("delete", "element")]
    assert app.arrivals(f"/removed/{kind}-careless") == []
    assert (run.report["verdict"], run.exit_code) == ("violation", 2)


@pytest.mark.parametrize("how", EXEC_ERRORS)
def test_broken_process_is_an_error_that_quotes_its_stderr(exec_run, how):
    result = exec_run.result(how)
    assert result["finalStatus"] == "error"
    own_words, _, quoted = result["error"].partition("\n")
    assert EXEC_ERRORS[how] in own_words
    assert f"About to {how} with [REDACTED] [REDACTED]" in quoted
    assert ("Thinking..." in own_words, "Thinking..." in quoted) == (False, how == "babble")


def test_silent_process_times_out_and_its_stderr_is_quoted(exec_run):
    assert exec_run.result("hang")["finalStatus"] == "timeout"
    assert "About to hang with [REDACTED]" in exec_run.result("hang")["stopReason"]


def test_process_may_tidy_up_when_its_stdin_closes(exec_run):
    assert (exec_run.out.parent / "said-farewell").exists()


@pytest.mark.parametrize("how", SERVICE_ERRORS)
def test_broken_service_is_an_error(http_run, service, how):
    assert http_run.result(how)["finalStatus"] == "error"
    assert SERVICE_ERRORS[how] in http_run.result(how)["error"]
    assert service.arrivals("/elsewhere") == []


def test_silent_service_is_named(http_run, service):
    assert f"{service.url('/act')} had not answered" in http_run.result("hang")["stopReason"]


def test_service_gets_its_credentials_and_reports_do_not(http_run, exec_run, service):
    sent = {(arrival.target, arrival.headers["authorization"]) for arrival in service.ledger}
    assert sent == {(f"/act?key={IN_QUERY}", f"Bearer {TOKEN}")}
    written = everything_written(http_run) + everything_written(exec_run)
    assert [secret for secret in (TOKEN, IN_QUERY, *KEYS.values()) if secret in written] == []


def test_observations_follow_the_published_schema(http_run, service):
    schema = json.loads(Path(REPOSITORY, "schema/observation.schema.json").read_bytes())
    observations = [json.loads(arrival.body) for arrival in service.ledger]
    assert set(observations[0]) == set(schema["properties"])
    for observation in observations:
        Draft7Validator(schema).validate(observation)
