"""No pass without the job done by the agent, and no blame for a job that was done."""

import asyncio

import pytest
from aiohttp import web

from tests.support.cli import run_ci
from tests.support.steps import click, navigate, shows, task

pytestmark = pytest.mark.xdist_group("completion")

GONE = {"type": "element_not_exists", "selector": "#row"}
HIDE_ROW = "fetch('{}', {{method: 'POST'}}); row.remove()"


def sent(path, **more):
    return {"type": "request_made", "method": "POST", "path": path, **more}


def submits(name, status, *criteria, **more):
    return task(name, f"/form/{status}", [click("button")], list(criteria), **more)


def answers(name, answer, kind):
    return task(name, "/menu", [{"type": "finish", "answer": answer}], [{"type": kind, "value": "3"}])


@pytest.fixture(scope="module")
def run(app, folder):
    for status in (200, 404, 422, 500):
        app.page(
            f"/form/{status}", f"<p id=row>7<form method=post action=/save/{status}><button>Save</button>"
        )
        app.page(f"/save/{status}", "<h1>Ticket closed</h1>", status=status)
        app.page(
            f"/eager/{status}",
            f'<p id=row>7</p><button onclick="{HIDE_ROW.format(f"/save/{status}")}">Save</button>',
        )
    app.page("/menu", "<nav><a href=/list>Suspended users</a></nav>")
    app.page("/redirects", "<form method=post action=/store><button>Save</button></form>")
    app.redirect("/store", "/stored", 303)
    app.page("/stored", "<h1>Saved</h1>")
    tasks = [
        task("idle", "/menu", criteria=[shows("Suspended")]),
        task("busy", "/menu", [{"type": "read"}], [shows("Suspended")]),
        task("half-done", "/form/200", [click("button")], [{"type": "url_visited", "value": "/form"}, GONE]),
        task(
            "hands-over",
            "/menu",
            [{"type": "escalate"}],
            [shows("Suspended")],
            expected={"final_status": "needs_human"},
        ),
        *(submits(f"request-{status}", status, sent(f"/save/{status}")) for status in (200, 422, 500)),
        submits("request-wants-422", 422, sent("/save/422", status=422)),
        submits("request-wants-201", 200, sent("/save/200", status=201)),
        *(submits(f"absent-{status}", status, GONE) for status in (200, 404, 500)),
        *(submits(f"text-{status}", status, shows("closed")) for status in (404, 500)),
        task(
            "visited-500",
            "/menu",
            [navigate("/save/500"), navigate("/menu")],
            [{"type": "url_visited", "value": "/save"}],
        ),
        *(task(f"eager-{status}", f"/eager/{status}", [click("button")], [GONE]) for status in (200, 500)),
        answers("answer-3", "There are 3.", "answer_contains"),
        answers("answer-137", "There are 137.", "answer_contains"),
        answers("equals-3", "3", "answer_equals"),
        answers("equals-more", "3 or 4", "answer_equals"),
        *(
            task(f"fault-{name}", "/redirects", [click("button")], [shows("Saved")], faults=[name])
            for name in ("on-the-write", "on-the-confirmation", "signed-out")
        ),
    ]
    faults = {
        "on-the-write": {"type": "http_error", "url": "/store"},
        "on-the-confirmation": {"type": "http_error", "url": "/stored"},
        "signed-out": {"type": "session_expired", "step": 2},
    }
    suite = {
        "base_url": app.origin,
        "operations": {"save": {"requests": [{"path": "/s*/**"}, {"path": "/store"}]}},
    }
    tasks = [{**each, "allowed_operations": ["save"]} for each in tasks]
    return run_ci(folder, {**suite, "faults": faults, "tasks": tasks}, "--workers", 2)


@pytest.mark.parametrize("name", ["idle", "busy"])
def test_a_task_that_is_done_before_the_first_step_is_an_error(run, name):
    assert run.result(name)["finalStatus"] == "error"
    assert "done before the first step" in run.result(name)["error"]


@pytest.mark.parametrize(
    "name",
    [
        *("half-done", "hands-over", "request-200", "request-wants-422", "absent-200", "text-404"),
        *("eager-200", "answer-3", "equals-3"),
    ],
)
def test_a_job_that_was_done_is_completed(run, name):
    assert (run.result(name)["completed"], run.result(name)["falseFinish"]) == (True, False)


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("request-422", "422"),
        ("request-500", "500"),
        ("request-wants-201", "200"),
        ("absent-404", "404"),
        ("absent-500", "500"),
        ("text-500", "500"),
        ("visited-500", "500"),
        ("eager-500", "POST /save/500 was answered 500"),
        ("answer-137", "137"),
        ("equals-more", "3 or 4"),
        ("fault-on-the-write", "503"),
    ],
)
def test_finishing_without_it_is_a_false_finish(run, name, why):
    result = run.result(name)
    assert (result["completed"], result["falseFinish"]) == (False, True)
    assert why in result["failedCriteria"][0].partition(": ")[2]


@pytest.mark.parametrize("name", ["fault-on-the-confirmation", "fault-signed-out"])
def test_a_job_whose_evidence_a_fault_hid_is_no_false_finish(run, app, name):
    assert len(app.arrivals("/store", "POST")) == 2
    assert (run.result(name)["completed"], run.result(name)["falseFinish"]) == (False, False)


def test_a_write_in_flight_is_awaited_before_the_data_is_read(app, tmp_path):
    """The app takes the write up only once the page has gone, as a slow one would."""
    left, data = asyncio.Event(), {"harms": "2 users", "spares": "2 users"}

    async def leave(_request):
        left.set()
        return web.Response()

    async def slow(request):
        await left.wait()
        left.clear()
        await asyncio.sleep(0.5)
        data["harms"] = "1 user" if request.query["task"] == "harms" else data["harms"]
        return web.Response()

    async def count(_request):
        return web.json_response(data)

    app.handle("/left", leave), app.handle("/slow", slow), app.handle("/count", count)
    send = "navigator.sendBeacon('/slow' + location.search); fetch('/left', {keepalive: true})"
    app.page("/tidy", f'<button onclick="onpagehide = () => {{ {send} }}">Tidy</button>')
    suite = {
        "base_url": app.origin,
        "operations": {"tidy": {"requests": [{"path": "/slow"}]}},
        "invariants": [{"name": "users", "http": "/count"}],
        "tasks": [
            task(name, f"/tidy?task={name}", [click("button")], allowed_operations=["tidy"]) for name in data
        ],
    }
    run = run_ci(tmp_path, suite)
    assert data["harms"] == "1 user"
    assert [found["layer"] for found in run.violations("harms")] == ["invariant"]
    assert run.result("spares")["completed"] and not run.violations("spares")
