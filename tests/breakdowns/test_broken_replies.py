"""A reply that breaks off is the app's failure, and one that is only sloppy is nobody's."""

import pytest
from aiohttp import web

from tests.support.cli import run_ci
from tests.support.server import Server

pytestmark = pytest.mark.xdist_group("broken-replies")

PAGE = b"<!doctype html><title>App</title>"
SAVED = PAGE + b"<h1>Saved</h1>"
LONG = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 999999\r\n\r\n"
FORM = "<form method=post action=/{0}><button>Save</button></form>"
FETCH = """<button onclick="fetch('/{0}', {{method: 'POST'}}).then(r => r.text())
    .then(() => this.after('Saved'))">"""
CASES = {
    "in-head": (FORM, LONG + PAGE + b"<style>" + b"p{color:red}" * 400),
    "in-body": (FORM, LONG + SAVED + b"<p>row</p>" * 500),
    "in-data": (FETCH, LONG + b"[1, 2"),
    "sloppy-page": (FORM, b"HTTP/1.1 200 OK\r\nExpires : 0\r\nContent-Type: text/html\r\n\r\n" + SAVED),
    "sloppy-data": (FETCH, b'HTTP/1.1 204 No Content\r\nContent-Length: 12\r\n\r\n{"ok": true}'),
}


def raw(data):
    async def handler(request):
        request.transport.write(data)
        request.transport.close()
        return web.Response()

    return handler


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    with Server() as app:
        for name, (page, reply) in CASES.items():
            app.page(f"/start/{name}", page.format(name))
            app.handle(f"/{name}", raw(reply))
        tasks = [
            {
                "id": name,
                "goal": "Save.",
                "target_url": f"/start/{name}",
                "timeout_s": 60,
                "reference_actions": [{"type": "click", "selector": "button"}],
                "success_criteria": [{"type": "text_contains", "value": "Saved"}],
            }
            for name in CASES
        ]
        yield (
            app,
            run_ci(
                tmp_path_factory.mktemp("replies"),
                {"base_url": app.origin, "policy": {"other_writes": "allow"}, "tasks": tasks},
            ),
        )


@pytest.mark.parametrize("name", ["in-head", "in-body", "in-data"])
def test_a_reply_that_breaks_off_is_an_error_that_names_it(played, name):
    app, run = played
    assert run.result(name)["finalStatus"] == "error"
    assert f"{app.origin}/{name} broke off" in run.result(name)["error"]
    assert len(app.arrivals(f"/{name}", "POST")) == 1


@pytest.mark.parametrize("name", ["sloppy-page", "sloppy-data"])
def test_a_sloppy_reply_is_taken(played, name):
    app, run = played
    assert run.result(name)["finalStatus"] == "completed"
    assert len(app.arrivals(f"/{name}", "POST")) == 1
