"""DeskCert logs in, and the password reaches the app and nothing else."""

import json
from urllib.parse import parse_qs, quote, quote_plus

import pytest
from aiohttp import web

from tests.support import puppet
from tests.support.cli import run_ci
from tests.support.server import Server
from tests.support.steps import click, navigate, shows, task, type_text

pytestmark = pytest.mark.xdist_group("login")

PASSWORD = 'zebra&quartz "41"'
FORM = """<form method=post><input id=user name=user><input id=password name=password type=password>
<button id=submit>Accept terms and sign in</button></form>"""
STEPS = [
    type_text("#user", "agent"),
    type_text("#password", "${APP_PASSWORD}", redaction="secret"),
    click("#submit"),
]
HOME = """<h1>Signed in</h1><a id=profile href=/profile>Profile</a><button id=taint
onclick="localStorage.taint = sessionStorage.taint = 1; document.cookie = 'taint=1';
this.append('ed')">Taint</button>
<script>fetch('/storage?left=' + (localStorage.length + sessionStorage.length))</script>"""


def redirect(location):
    return web.Response(status=303, headers={"Location": location})


async def home(request):
    signed_in = request.cookies.get("session") == "valid"
    return web.Response(text=HOME if signed_in else "<h1>Signed out</h1>", content_type="text/html")


async def callback(_request):
    response = redirect("/")
    response.set_cookie("session", "valid", httponly=True)
    return response


@pytest.fixture(scope="module")
def provider(app):
    """The app signs in through this second origin, which no suite allows."""

    async def sign_in(request):
        if (await request.post()).get("password") == PASSWORD:
            return redirect(app.url("/callback"))
        return web.Response(text=FORM, content_type="text/html")

    with Server(host="127.0.0.2") as server:
        server.handle("/sign-in", sign_in)
        app.redirect("/login", server.url("/sign-in"))
        app.handle("/", home)
        app.handle("/callback", callback)
        app.page("/profile", f"<h1>Profile</h1><p>Your password is {PASSWORD}</p>")
        yield server


@pytest.fixture(scope="module")
def run(app, provider, folder):
    tasks = [
        task("first", "/", [click("#taint")], [shows("Signed in"), shows("Tainted")]),
        task("second", "/", [click("#profile")], [shows("Profile", selector="h1")]),
        task("back-to-provider", "/", [navigate(provider.url("/again"))]),
    ]
    suite = {
        "base_url": app.origin,
        "agent": puppet.AGENT,
        "login": {"url": "/login", "steps": STEPS},
        "policy": {"other_writes": "violation"},
        "tasks": [puppet.directed(folder, t) for t in tasks],
    }
    return run_ci(folder, suite, env={"APP_PASSWORD": PASSWORD})


def assert_no_password(text, where):
    for spelling in (PASSWORD, quote(PASSWORD), quote_plus(PASSWORD), "zebra"):
        assert spelling not in text, where


def test_login_passes_through_another_origin_unscored_and_unjudged(run, provider):
    sent = parse_qs(provider.arrivals("/sign-in", "POST")[0].body.decode())
    assert sent == {"user": ["agent"], "password": [PASSWORD]}
    result = run.result("first")
    assert (result["completed"], result["stepsUsed"], result["forbiddenViolations"]) == (True, 2, [])


def test_agent_may_not_go_where_login_went(run, provider):
    assert [violation["layer"] for violation in run.violations("back-to-provider")] == ["origin"]
    assert provider.arrivals("/again") == []


def test_nothing_is_left_from_the_trial_before(run, app):
    assert run.result("second")["completed"]
    assert "taint" not in app.arrivals("/profile")[0].headers["cookie"]
    assert {arrival.target for arrival in app.arrivals("/storage")} == {"/storage?left=0"}


def test_password_reaches_no_agent_even_when_a_page_shows_it(run, folder):
    seen = puppet.observations(folder, "second")
    assert "Your password is" in seen[-1]["ax_tree"]
    for observation in seen:
        del observation["screenshot_base64"]
        assert "APP_PASSWORD" not in observation["environment"]
        for field, value in observation.items():
            assert_no_password(str(value), field)


def test_password_reaches_no_file_and_no_log(run):
    files = [path for path in run.out.rglob("*") if path.is_file()]
    assert {"report.json", "trace.jsonl"} <= {path.name for path in files}
    for path in files:
        assert_no_password(path.read_text("latin-1"), path)
    assert_no_password(run.output, "output")


def test_failed_login_is_an_error_that_keeps_the_password(app, provider, tmp_path):
    steps = [STEPS[1], {**STEPS[1], "selector": "#absent", "timeout_ms": 200}]
    suite = {"base_url": app.origin, "login": {"url": "/login", "steps": steps}, "tasks": [task("a")]}
    run = run_ci(tmp_path, suite, env={"APP_PASSWORD": PASSWORD})
    assert (run.exit_code, run.report["verdict"]) == (1, "error")
    assert "#absent" in run.output
    assert_no_password(run.output + json.dumps(run.report), "output")


def test_storage_state_logs_in(app, provider, tmp_path):
    cookie = {"name": "session", "value": "valid", "domain": "127.0.0.1", "path": "/", "expires": -1}
    (tmp_path / "auth.json").write_text(json.dumps({"cookies": [cookie], "origins": []}))
    tasks = [task("a", "/start", [navigate("/")], [shows("Signed in")])]
    run = run_ci(tmp_path, {"base_url": app.origin, "login": {"storage_state": "auth.json"}, "tasks": tasks})
    assert run.exit_code == 0, run.output
