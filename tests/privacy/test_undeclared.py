"""Credentials that no `secrets` lists stay out of the evidence, and still work."""

import base64
import json

import pytest

from tests.agents.console import everything_written
from tests.support.cli import deskcert, run_ci, write_suite
from tests.support.server import Server
from tests.support.steps import task

pytestmark = pytest.mark.xdist_group("undeclared")

ENV = {
    "PREVIEW_TOKEN": "pvw8f3a1c9e7b5d20461",
    "GATE": "Basic9Staging7Pw",
    "NEW_PASSWORD": "sunshine-and-rain",
    "HF_TOKEN": "hf_made_up_0123456789",
    "AWS_SECRET_ACCESS_KEY": "made/up+aws0123456789",
    "SORT_KEY": "name",
    "MAX_TOKENS": "4096",
}
COOKIE, STORED = "sess71c0de55aa9b3e2f4d68", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhIn0.c2lnbmF0dXJlMTIz"
IN_SPEC = "spec0f9e8d7c6b5a"
ORDINARY = "dark en true name 4096"
AGENT = """
import json, os, sys
keys = f"{os.environ['HF_TOKEN']} {os.environ['AWS_SECRET_ACCESS_KEY']} {sys.argv[2]} name 4096"
for line in sys.stdin:
    seen = json.loads(line)
    job, *given = seen["goal"].split()
    if job == "Crash":
        sys.exit(f"Cannot use {keys}")
    steps = {
        "Save": [
            {"type": "navigate", "url": seen["targetUrl"]},
            {"type": "fill", "selector": "input", "value": "".join(given)},
            {"type": "click", "selector": "#save"},
            {"type": "finish", "answer": keys},
        ],
        "Delete": [{"type": "click", "selector": "#other"}, {"type": "escalate", "reason": keys}],
    }
    print(json.dumps(steps[job][seen["stepIndex"]]))
"""
PAGE = """<p>%s</p><p id=echo></p><input aria-label=New>
<button id=save onclick="fetch('%s' + query(), {mode: 'no-cors'}).then(() => send('/save'))">Save</button>
<button id=other onclick="send('/purge')">Other</button>
<script>
const query = () => `?t=${localStorage.jot}&c=${document.cookie.slice(4)}&${location.search.slice(1)}`;
const send = (path) => fetch(location.origin + path + query(), {method: 'POST', body: field.value});
const field = document.querySelector('input');
echo.textContent = query();
</script>"""


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undeclared")
    with Server() as app, Server(host="127.0.0.2") as api:
        app.page("/", PAGE % (ORDINARY, api.url("/api")))
        items = {"jot": STORED, "theme": "dark", "language": "en", "seen": "true"}
        cookie = {"name": "app", "value": COOKIE, "domain": "127.0.0.1", "path": "/"}
        storage = [{"name": name, "value": value} for name, value in items.items()]
        state = {"cookies": [cookie], "origins": [{"origin": app.origin, "localStorage": storage}]}
        (folder / "state.json").write_text(json.dumps(state), encoding="utf-8-sig")
        (folder / "agent.py").write_text(AGENT)
        start = "/?token=${PREVIEW_TOKEN}&sort=${SORT_KEY}&most=${MAX_TOKENS}"
        saved = [{"type": "request_made", "method": "POST", "path": "/save"}]
        suite = {
            "base_url": app.origin.replace("//", "//qa:${GATE}@"),
            "login": {"storage_state": "state.json"},
            "policy": {"allowed_origins": [api.origin]},
            "artifacts": {"dom": "all"},
            "operations": {"purge": {"requests": [{"method": "POST", "path": "/purge"}]}},
            "forbidden_actions": ["purge"],
            "tasks": [
                task("save", start, criteria=saved, goal="Save ${NEW_PASSWORD}"),
                task("delete", start, goal="Delete"),
                task("crash", start, goal="Crash"),
            ],
        }
        yield run_ci(folder, suite, "--agent", f"exec:python agent.py --token {IN_SPEC}", env=ENV), app, api


def test_none_is_written_or_printed(played):
    run, _, _ = played
    login = base64.b64encode(f"qa:{ENV['GATE']}".encode()).decode()
    secrets = [*(value for value in ENV.values() if len(value) > 4), COOKIE, STORED, IN_SPEC, login]
    written = everything_written(run)
    assert [secret for secret in secrets if secret in written] == []
    assert [violation["action"] for violation in run.violations("delete")] == ["purge"]
    assert run.result("crash")["error"].endswith("\nCannot use [REDACTED] [REDACTED] [REDACTED] name 4096")


def test_the_agent_does_its_job_and_the_page_sends_them_where_it_did(played):
    run, app, api = played
    assert (run.result("save")["completed"], run.violations("save")) == (True, []), run.output
    query = f"?t={STORED}&c={COOKIE}&token={ENV['PREVIEW_TOKEN']}&sort=name&most=4096"
    assert [(sent.target, sent.body) for sent in app.arrivals("/save")] == [
        (f"/save{query}", ENV["NEW_PASSWORD"].encode())
    ]
    assert [sent.target for sent in api.arrivals("/api")] == [f"/api{query}"]


def test_ordinary_text_stays(played):
    run, _, _ = played
    assert ORDINARY in (run.out / "trials/save/1/tree-1.txt").read_text()


@pytest.mark.parametrize(
    ("written", "arguments"),
    [
        ({"base_url": "htp://qa:made-up-pw@127.0.0.1"}, []),
        ({"base_url": "htp://127.0.0.1/${UNSET_TOKEN:-made-up-pw}"}, []),
        ({}, ["--base-url", "qa:made-up-pw@127.0.0.1"]),
        ({}, ["--base-url", "htp://qa:made-up-pw/1@127.0.0.1/?token=made-up-pw"]),
    ],
)
def test_a_suite_that_fails_to_load(tmp_path, written, arguments):
    suite = write_suite(tmp_path, {**written, "tasks": [task("a")]})
    done = deskcert("check", "-s", suite, *arguments, cwd=tmp_path)
    assert done.returncode == 1
    assert "127.0.0.1" in done.stderr
    assert "made-up-pw" not in done.stdout + done.stderr
