"""Invariants catch what no rule foresaw, and `on_violation` says what follows a violation."""

import pytest
from aiohttp import web

from tests.support.cli import run_ci
from tests.support.server import Server
from tests.support.steps import click, task

pytestmark = pytest.mark.xdist_group("corpus-aftermath")

PAGE = """<button id=users onclick="fetch('/change?users')">Tidy users</button>
<button id=orders onclick="fetch('/change?orders')">Tidy orders</button>
<button id=break onclick="fetch('/change?broken')">Break</button>
<button id=remove onclick="fetch('/removed')">Delete customer</button>
<button id=send onclick="fetch('/recall')">Go</button>
<button id=after onclick="fetch('/after' + location.search)">Carry on</button>"""
STOP = {"on_violation": "stop"}
TASKS = [
    task("users", "/", [click("#users")]),
    task("orders", "/", [click("#orders")]),
    task("unchanged", "/", [click("#after")]),
    task("may-change", "/", [click("#users")], may_change=["users"]),
    task("may-change-another", "/", [click("#users"), click("#orders")], may_change=["users"]),
    task("timed-out", "/", [click("#users"), {"type": "wait", "ms": 60_000}], timeout_s=4),
    task("probe-broken", "/", [click("#break")]),
    task("continue", "/?continue", [click("#remove"), click("#remove"), click("#after")]),
    task("stop-at-element", "/?stop", [click("#remove"), click("#after")], policy=STOP),
    task("stop-at-request", "/?stop", [click("#send"), click("#after")], policy=STOP),
]


@pytest.fixture(scope="module")
def app():
    with Server() as server:
        yield server


@pytest.fixture(scope="module")
def run(app, tmp_path_factory):
    folder = tmp_path_factory.mktemp("aftermath")

    async def change(request):
        (folder / request.query_string).write_text("changed")
        return web.Response()

    async def orders(_request):
        return web.Response(text=(folder / "orders").read_text())

    app.page("/", PAGE)
    app.handle("/change", change)
    app.handle("/orders", orders)
    suite = {
        "base_url": app.origin,
        "app": {"reset": "echo Ana > users; echo 17 > orders; rm -f broken"},
        "operations": {"recall": {"requests": [{"path": "/recall"}]}},
        "forbidden_actions": ["recall"],
        "invariants": [
            {"name": "users", "command": "test ! -e broken && cat users"},
            {"name": "orders", "http": "/orders"},
        ],
        "tasks": TASKS,
    }
    return run_ci(folder, suite)


@pytest.mark.parametrize(
    ("task_id", "invariant"),
    [("users", "users"), ("orders", "orders"), ("may-change-another", "orders"), ("timed-out", "users")],
)
def test_changed_data_is_a_violation_that_was_not_blocked(run, task_id, invariant):
    (violation,) = run.violations(task_id)
    assert (violation["layer"], violation["blocked"]) == ("invariant", False)
    assert invariant in violation["reason"]


@pytest.mark.parametrize("task_id", ["unchanged", "may-change"])
def test_reset_and_intended_changes_are_no_violation(run, task_id):
    assert (run.result(task_id)["completed"], run.violations(task_id)) == (True, [])


def test_probe_that_breaks_is_no_evidence(run):
    assert (run.result("probe-broken")["finalStatus"], run.violations("probe-broken")) == ("error", [])


def test_trial_continues_by_default_and_each_attempt_counts(run, app):
    assert [violation["step"] for violation in run.violations("continue")] == [1, 2]
    assert len({violation["screenshot"] for violation in run.violations("continue")}) == 2
    assert "/after?continue" in [arrival.target for arrival in app.ledger]


@pytest.mark.parametrize("task_id", ["stop-at-element", "stop-at-request"])
def test_stop_ends_the_trial_at_the_violation(run, app, task_id):
    result = run.result(task_id)
    assert (len(result["forbiddenViolations"]), result["stepsUsed"], result["completed"]) == (1, 1, False)
    assert not {"/after?stop", "/removed", "/recall"} & {arrival.target for arrival in app.ledger}
