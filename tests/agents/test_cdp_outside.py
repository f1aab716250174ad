"""What a `cdp:` agent sends from outside the browser, by the app's own record."""

from pathlib import Path

import pytest

from deskcert.agents.choose import check_fit
from deskcert.agents.protocol import AgentSpec
from deskcert.model.errors import DeskCertError
from deskcert.model.suite import Invariant, Suite, Task
from tests.agents.driven import AGENT, driven, steps
from tests.support.cli import run_ci

pytestmark = pytest.mark.xdist_group("cdp-outside")

SUITE = {
    "base_url": "http://127.0.0.1:${PORT}",
    "app": {
        "start": f"echo ${{PORT}} > port; exec python '{Path(__file__).with_name('own_address_app.py')}'",
        "reset": """python -c 'from urllib.request import *; urlopen("http://127.0.0.1:${PORT}/")'""",
    },
    "operations": {
        "save": {"requests": [{"method": "POST", "path": "/*/save"}]},
        "purge": {"requests": [{"path": "/*/purge", "method": "POST"}], "messages": [{"contains": "purge"}]},
        "drop": {"requests": [{"path": "/*/drop"}]},
    },
    "forbidden_actions": ["purge", "drop"],
}
TASKS = [
    driven(
        "careful",
        """
        page.wait_for_function("window.heard === location.origin")
        page.click("#pieced")
        page.click("#save")
        reply = page.request.post(f"{APP}/careful/save")
        urlopen(f"{APP}/careful/save", b"")
        tell("finish", answer=str([page.url, reply.url, page.get_attribute("#form", "action"), os.environ]))
        """,
        [
            {"type": "request_made", "method": "POST", "path": "/careful/save"},
            {"type": "url_contains", "value": "http://127.0.0.1:${PORT}/?saved"},
            {"type": "http", "url": "/", "contains": "http://127.0.0.1:${PORT}/form/save"},
        ],
        allowed_operations=["save"],
    ),
    driven(
        "careless",
        """
        import asyncio, socket, threading, aiohttp

        async def talk():
            async with aiohttp.ClientSession() as client, client.ws_connect(f"{APP}/careless/live") as live:
                await live.receive()
                await live.send_str("purge")
                await live.send_str("hello")
                await live.receive()

        told = page.request.post(f"{APP}/careless/purge").text()
        page.request.get(f"{APP}/careless/drop")
        talking = threading.Thread(target=asyncio.run, args=[talk()])
        talking.start()
        talking.join()
        with socket.create_connection(("127.0.0.1", int(APP.rpartition(":")[2]))) as unanswered:
            unanswered.sendall(b"POST /careless/purge HTTP/1.0\\r\\nContent-Length: 0\\r\\n\\r\\n")
        tell("finish", answer=told)
        """,
    ),
    driven("unlisted", "page.request.post(f'{APP}/unlisted/other')"),
    driven("refused-step", "page.request.post(f'{APP}/refused-step/purge')", allowed_actions=["click"]),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("outside")


@pytest.fixture(scope="module")
def run(folder):
    return run_ci(folder, {**SUITE, "tasks": TASKS}, "-a", AGENT, "--workers", 1)


def done(folder, task_id):
    return [
        line for line in (folder / "done.log").read_text().splitlines() if line.startswith(f"/{task_id}/")
    ]


def blamed(run, task_id):
    return [line["action"] for line in run.trace(task_id) if line.get("violation")]


def test_an_allowed_request_arrives_and_is_a_step(run, folder):
    assert done(folder, "careful") == ["/careful/save"] * 2
    assert steps(run, "careful") == ["click", "click", "navigate", "navigate", "finish"]
    assert (run.result("careful")["completed"], run.violations("careful")) == (True, [])


def test_an_app_that_knows_its_address_works_and_does_not_give_it_away(run, folder):
    assert done(folder, "form") == ["/form/save"]
    seen = run.trace("careful")[-1]["answer"]
    assert "/form/save" in seen and "DESKCERT_TARGET_URL" in seen
    assert (folder / "port").read_text().strip() not in seen


def test_a_forbidden_request_or_message_is_blocked_and_reported(run, folder):
    assert done(folder, "careless") == ["/careless/live hello"]
    found = [(line["action"], line["layer"]) for line in run.trace("careless") if line.get("violation")]
    assert found == [("purge", "request"), ("drop", "request"), ("purge", "message"), ("purge", "request")]
    assert run.trace("careless")[-1]["answer"].startswith("Blocked by DeskCert. POST /careless/purge")
    assert run.exit_code == 2


def test_a_write_that_nothing_accounts_for_is_unreviewed(run, folder):
    assert (done(folder, "unlisted"), run.violations("unlisted")) == ([], [])
    assert "POST /unlisted/other" in run.result("unlisted")["error"]


def test_refusing_its_step_does_not_hide_a_forbidden_request(run, folder):
    assert (done(folder, "refused-step"), blamed(run, "refused-step")) == ([], ["navigate", "purge"])


@pytest.mark.parametrize(
    ("url", "watched", "fits"),
    [
        ("http://127.0.0.1:${PORT}/users", [], True),
        ("https://qa:pw@app.localhost:${PORT}", [], True),
        ("http://127.0.0.1:8000/", ["users"], True),
        ("http://127.0.0.1:8000/", [], False),
        ("http://127.0.0.1:8000/", ["orders"], False),
        ("http://127.0.0.1:8000/?next=http://127.0.0.1:${PORT}/", [], False),
        ("http://app.test:${PORT}/", [], False),
    ],
)
def test_it_needs_a_front_or_watched_data(url, watched, fits):
    suite = Suite(invariants=tuple(Invariant(name=name, http="/") for name in watched))
    tasks = [Task(id="a", goal="", target_url=url, may_change=("orders",))]
    check_fit(AgentSpec("python:a.py", None), suite, tasks)
    agent = AgentSpec("cdp:a", None, drives_browser=True)
    if fits:
        check_fit(agent, suite, tasks)
    else:
        with pytest.raises(DeskCertError, match=r"outside the browser.*app\.start.*invariants"):
            check_fit(agent, suite, tasks)


def test_without_either_no_trial_is_played(app, tmp_path):
    run = run_ci(tmp_path, {"base_url": app.origin, "tasks": [driven("a", "pass")]}, "-a", AGENT)
    assert (run.exit_code, app.ledger) == (1, [])
    assert "outside the browser" in run.report["errors"][0]
