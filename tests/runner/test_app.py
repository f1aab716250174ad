"""DeskCert starts, resets and stops the app, once for each worker, and says so when it cannot."""

import shlex
import socket
from pathlib import Path

import pytest

from tests.support.cli import run_ci
from tests.support.processes import is_running
from tests.support.server import Server
from tests.support.steps import click, shows, task

pytestmark = pytest.mark.xdist_group("app")

# `; true` keeps the shell alive, so that the app is a grandchild.
START = f'"$DESKCERT_PYTHON" {shlex.quote(str(Path(__file__).with_name("counter_app.py")))}; true'
OWN_PORT = "http://127.0.0.1:${PORT}"


@pytest.fixture(scope="module")
def run(folder):
    counted = [shows("Count: 1."), {"type": "command", "run": "cat count-$PORT", "equals": "+"}]
    suite = {
        "base_url": OWN_PORT,
        "policy": {"other_writes": "allow"},
        "trials": 2,
        "app": {"start": START, "ready": "/health", "reset": ": > count-${PORT}; echo reset >> log-$PORT"},
        "tasks": [task("add", "/", [click("button")], counted), task("do-nothing", "/", criteria=counted)],
    }
    return run_ci(folder, suite, "--workers", 2)


def logs(folder):
    return [path.read_text().splitlines() for path in folder.glob("log-*")]


def test_each_worker_has_an_app_that_is_ready_before_it_is_used(run, folder):
    assert len(logs(folder)) == 2, run.output
    for log in logs(folder):
        assert log[:2] == ["GET /health 503", "GET /health 200"]


def test_reset_precedes_every_trial_so_that_doing_nothing_fails(run, folder):
    assert sum(log.count("reset") for log in logs(folder)) == 4
    assert [(r["taskId"], r["trial"], r["completed"]) for r in run.report["taskResults"]] == [
        ("add", 1, True),
        ("add", 2, True),
        ("do-nothing", 1, False),
        ("do-nothing", 2, False),
    ]


def test_every_trial_has_its_own_trace(run):
    traces = {result["trace"] for result in run.report["taskResults"]}
    assert traces == {f"trials/{name}/{n}/trace.jsonl" for name in ("add", "do-nothing") for n in (1, 2)}
    assert all((run.out / trace).stat().st_size for trace in traces)


def test_apps_are_stopped(run, folder):
    assert [is_running(path.read_text()) for path in folder.glob("pid-*")] == [False, False]


def assert_error(run, *phrases):
    assert (run.exit_code, run.report["verdict"]) == (1, "error"), run.output
    assert "Traceback" not in run.output
    said = " ".join(run.output.split())
    assert all(phrase in said for phrase in phrases), run.output


def test_app_that_exits_is_an_error_with_its_output(tmp_path):
    suite = {"base_url": OWN_PORT, "app": {"start": "echo no such table | tr a-z A-Z >&2; exit 2"}}
    assert_error(run_ci(tmp_path, {**suite, "tasks": [task("a")]}), "app.start", "NO SUCH TABLE")


def test_app_that_is_never_ready_is_an_error_and_is_stopped(tmp_path):
    app = {"start": "echo $$ > pid; exec sleep 600", "ready": "/health", "ready_timeout_s": 1}
    assert_error(run_ci(tmp_path, {"base_url": OWN_PORT, "app": app, "tasks": [task("a")]}), "/health")
    assert not is_running((tmp_path / "pid").read_text().strip())


def test_failed_reset_is_an_error_and_the_trial_is_not_played(app, tmp_path):
    suite = {"base_url": app.origin, "app": {"reset": "echo locked | tr a-z A-Z; exit 2"}}
    assert_error(run_ci(tmp_path, {**suite, "tasks": [task("a", "/after-reset")]}), "app.reset", "LOCKED")
    assert app.arrivals("/after-reset") == []


def test_target_that_cannot_be_trusted_or_reached_is_an_error(app, tmp_path):
    with socket.socket() as deaf, Server(tls=True) as untrusted, Server() as outside:
        deaf.bind(("127.0.0.1", 0))
        down = f"127.0.0.1:{deaf.getsockname()[1]}"
        app.redirect("/moved", outside.url("/"))
        tasks = [
            task("down", f"http://{down}/"),
            task("untrusted", untrusted.url("/")),
            task("moved", app.url("/moved")),
        ]
        run = run_ci(tmp_path, {"pass_threshold": 0, "tasks": tasks})
    assert_error(run)
    assert untrusted.ledger == outside.ledger == []
    assert down in run.result("down")["error"]
    assert "ca_file" in run.result("untrusted")["error"]
    assert outside.origin in run.result("moved")["error"]
