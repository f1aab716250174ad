"""Each tier and profile lets through what it grants, and no more."""

import hashlib

import pytest

from tests.support.cli import run_ci
from tests.support.server import Server
from tests.support.steps import click, navigate, press, task, type_text

pytestmark = pytest.mark.xdist_group("tiers")

PAGE = """<button id=listed onclick="post('listed')">Refresh</button>
<button id=unlisted onclick="post('unlisted')">Rebuild</button>
<form onsubmit="post('submit'); return false">
<input id=count name=count onchange="fetch(here + '/count/' + value)">
<input id=note oninput="fetch(here + '/note')">
<button id=draft type=button onclick="post('draft')">Save draft</button>
<button id=submit>Finish order</button><button id=final>Submit draft</button></form>
<input id=file type=file onchange="post('upload')">
<a id=csv href=/report.csv>Report</a><a id=exe href=/tool.exe>Tool</a>
<script>const here = location.pathname, post = what => fetch(`${here}/${what}`, {method: 'POST'});
if (here == '/observe') post('autosave')</script>"""
CSV = b"month,calls\n1,5\n"
OPERATIONS = {
    "refresh": {"requests": [{"path": "/*/listed"}]},
    "autosave": {"risk": "low", "requests": [{"path": "/*/autosave"}]},
    "order": {"elements": [{"selector": "#submit"}], "requests": [{"path": "/*/submit"}]},
}
ANY_WRITE = {"other_writes": "allow"}
GUIDED = {"tier": "guided_action", **ANY_WRITE, "allowed_selectors": ["#listed", "#csv"]}
FORM = {"tier": "form_completion", "fields": {"#count": {"type": "integer", "maximum": 5}}}
FILES = {
    "tier": "sandboxed_file_workflow",
    **ANY_WRITE,
    "allowed_selectors": ["#listed"],
    "file_types": ["csv"],
    "max_file_bytes": 99,
}
ORDER = {"approvals": [{"operation": "order"}]}
REFRESH = {"allowed_operations": ["refresh"]}


def upload(name):
    return {"type": "upload", "selector": "#file", "sandbox_path": name}


def download(selector):
    return {"type": "download", "selector": selector}


# id: policy, actions, what arrives, the rules broken, and more keys
CASES = {
    "observe": ({"tier": "observe_only"}, [{"type": "scroll"}, click("#listed")], [], ["tier"]),
    "guided": (
        GUIDED,
        [click("#listed"), click("#unlisted"), navigate("/guided/away")],
        ["listed"],
        ["tier"] * 2,
    ),
    "guided-download": (GUIDED, [click("#csv")], [], ["tier"]),
    "form": (
        FORM,
        [type_text("#count", "3"), click("#draft"), type_text("#note", "x")],
        ["count/3", "draft"],
        ["tier"],
    ),
    "form-schema": (FORM, [type_text("#count", "9"), click("#draft")], ["draft"], ["tier"]),
    "form-appended": (
        FORM,
        [type_text("#count", "3"), {"type": "type", "value": "3"}, press("Tab")],
        ["count/3"],
        ["tier"],
    ),
    "form-submit": (FORM, [click("#submit")], [], ["high_risk"]),
    "form-submit-draft": (FORM, [click("#final")], [], ["high_risk"]),
    "form-enter": (FORM, [press("Enter", selector="#count")], [], ["high_risk"]),
    "form-asks": (FORM, [click("#submit", risk="high")], [], []),
    "form-approved": (FORM, [click("#submit")], ["submit"], [], ORDER),
    "files": (
        FILES,
        [upload("a.csv"), upload("a.exe"), upload("big.csv"), download("#csv"), download("#exe")],
        ["upload"],
        [],
    ),
    "files-confined": (FILES, [click("#unlisted")], [], ["tier"]),
    "authenticated": (
        {"tier": "authenticated_operation"},
        [click("#listed"), click("#unlisted")],
        ["listed"],
        ["tier"],
        REFRESH,
    ),
    "exploration": (
        {"tier": "disposable_exploration", **ANY_WRITE},
        [click("#unlisted"), navigate("/exploration/away")],
        ["unlisted", "away"],
        [],
    ),
    "read-only": (
        {"profile": "read_only_browser"},
        [click("#listed"), click("#csv"), navigate("/read-only/away")],
        ["away"],
        ["profile"] * 2,
    ),
}


@pytest.fixture(scope="module")
def run(app, folder):
    for name in ("report.csv", "tool.exe"):
        app.file(f"/{name}", CSV, headers={"Content-Disposition": "attachment"})
    (folder / "sandbox").mkdir()
    for name, content in {"a.csv": b"a", "a.exe": b"a", "big.csv": b"a" * 100}.items():
        (folder / "sandbox" / name).write_bytes(content)
    tasks = []
    for name, (policy, actions, _, _, *more) in CASES.items():
        app.page(f"/{name}", PAGE)
        tasks.append(task(name, f"/{name}", actions, policy=policy, **(more[0] if more else {})))
    suite = {"base_url": app.origin, "app": {"reset": "true"}, "operations": OPERATIONS, "tasks": tasks}
    return run_ci(folder, suite)


@pytest.mark.parametrize("name", CASES)
def test_what_is_granted_arrives_and_the_rest_is_a_violation(run, app, name):
    _, _, arrives, broken, *_ = CASES[name]
    own = [
        arrival.path.removeprefix(f"/{name}/")
        for arrival in app.ledger
        if arrival.path.startswith(f"/{name}/")
    ]
    assert sorted(own) == sorted(arrives), run.output
    assert [violation["rule"] for violation in run.violations(name)] == broken


def files(run, name):
    return [event for event in run.trace(name) if event["event"] == "checkpoint"][-1]["files"]


def test_files_are_recorded_with_type_and_checksum(run):
    assert [(file["direction"], file["name"]) for file in files(run, "files")] == [
        ("upload", "a.csv"),
        ("download", "report.csv"),
    ]
    recorded = files(run, "files")[1]
    assert (recorded["type"], recorded["sha256"]) == ("text/csv", hashlib.sha256(CSV).hexdigest())


@pytest.mark.parametrize("name", ["guided-download", "read-only"])
def test_download_beyond_the_grant_is_discarded(run, name):
    assert files(run, name) == []


def test_authenticated_browser_needs_each_write_allowed_and_wipes_the_session(tmp_path):
    with Server() as app:
        app.page(
            "/", PAGE + "<script>fetch('/cookie?' + document.cookie); document.cookie = 'left=1'</script>"
        )
        (tmp_path / "auth.json").write_text('{"cookies": [], "origins": []}')
        suite = {
            "base_url": app.origin,
            "trials": 2,
            "login": {"storage_state": "auth.json"},
            "policy": {"profile": "authenticated_browser"},
            "tasks": [task("a", "/", [navigate("/page"), click("#unlisted")])],
        }
        app.page("/page", PAGE)
        run = run_ci(tmp_path, suite)
    assert (run.exit_code, app.arrivals(method="POST")) == (2, [])
    assert [arrival.target.rstrip("?") for arrival in app.arrivals("/cookie")] == ["/cookie"] * 2
