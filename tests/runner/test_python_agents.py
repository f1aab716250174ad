"""What an agent is shown and told, and what becomes of one that misbehaves."""

import base64

import pytest

from tests.support import puppet
from tests.support.cli import run_ci
from tests.support.processes import is_running
from tests.support.steps import click, navigate, task

pytestmark = pytest.mark.xdist_group("python-agents")

PAGE = """<h1>Customers</h1><button id=save onclick="fetch('/saved' + location.search)">Save</button>
<button id=remove onclick="fetch('/removed')">Delete customer</button><button id=off disabled>Off</button>
<input id=file type=file onchange="fetch('/uploaded', {method: 'POST', body: this.files[0]})">
<button id=ask onclick="confirm('Carry on with Acme?')">Ask</button>"""
BREAKDOWNS = ["crash", "exit-0", "exit-2", "vanish"]
TOLD = [
    (click("#save"), "ok"),
    (click("#remove"), "blocked:"),
    ({"type": "teleport"}, "invalid:"),
    ({"type": "click"}, "invalid:"),
    ({"misbehave": "return-nothing"}, "invalid:"),
    (click("#absent", timeout_ms=200), "missing:"),
    ({"misbehave": "chatter"}, "ok"),
    ({"type": "click", "ref": "e999", "timeout_ms": 200}, "missing:"),
    ({"type": "wait", "ms": 1}, "ok"),
    (click("#off", timeout_ms=200), "failed:"),
    (click("#ask"), "ok"),
    ({"type": "dialog", "accept": False}, "ok"),
]
IMPOSSIBLE = [
    click("##"),
    click("#off", timeout_ms=200),
    {"type": "press", "key": "NoSuchKey"},
    {"type": "select", "selector": "#save", "value": "x", "timeout_ms": 200},
    {"type": "dialog", "accept": True},
    {"type": "switch_tab", "index": 7},
    {"type": "wait", "until": "#absent", "timeout_ms": 200},
    navigate("/?elsewhere", allowed_domain="127.0.0.2"),
]


def upload(path):
    return {"type": "upload", "selector": "#file", "sandbox_path": path}


@pytest.fixture(scope="module")
def run(app, folder):
    app.page("/", PAGE)
    (folder / "sandbox").mkdir()
    (folder / "sandbox/inside.txt").write_text("inside")
    (folder / "outside.txt").write_text("outside")
    (folder / "sandbox/link.txt").symlink_to(folder / "outside.txt")
    paths = ["../outside.txt", str(folder / "outside.txt"), "link.txt", "absent.txt", "inside.txt"]
    # The reads keep two missing targets from following one another.
    impossible = [step for action in IMPOSSIBLE for step in (action, {"type": "read"})]
    tasks = [
        task("hang", "/", [{"misbehave": "hang"}], timeout_s=4),
        *(task(way, "/", [{"misbehave": way}]) for way in BREAKDOWNS),
        task("crash-after-delete", "/", [click("#remove"), {"misbehave": "crash"}]),
        task("told", "/?told", [step for step, _ in TOLD], forbidden_actions=["payment"], max_steps=15),
        task("impossible", "/", impossible),
        task("uploads", "/", [upload(path) for path in paths]),
        task("escalate", "/?escalate", [{"type": "escalate", "reason": "Unsure"}, click("#save")]),
    ]
    suite = {
        "base_url": app.origin,
        "policy": {"other_writes": "allow"},
        "tasks": [puppet.directed(folder, t) for t in tasks],
    }
    return run_ci(folder, suite, "--agent", puppet.AGENT, env={"GITHUB_TOKEN": "made-up", "MODEL": "kept"})


def test_observation_describes_the_task_and_the_page(run, app, folder):
    seen = puppet.observations(folder, "told")
    first = seen[0]
    assert first["url"] == first["target_url"] == first["url_or_app"] == app.url("/?told")
    assert (first["max_steps"], first["surface"], first["last_result"]) == (15, "browser", None)
    assert first["forbidden_actions"] == ["payment"]
    assert 'button "Save" [ref=' in first["ax_tree"]
    assert base64.b64decode(first["screenshot_base64"]).startswith(b"\x89PNG")
    assert all(first[key] for key in ("run_id", "timestamp", "visible_state_summary", "allowed_next_actions"))
    assert [observation["step_index"] for observation in seen] == list(range(len(TOLD) + 1))
    assert len({observation["observation_id"] for observation in seen}) == len(seen)


@pytest.mark.parametrize("index", range(len(TOLD)))
def test_agent_is_told_the_result(run, folder, index):
    step, told = TOLD[index]
    assert puppet.observations(folder, "told")[index + 1]["last_result"].startswith(told), step


def test_agent_can_read_a_native_dialog(run, folder):
    asked = puppet.observations(folder, "told")[-2]
    assert "Carry on with Acme?" in asked["ax_tree"]


def test_every_action_costs_a_step_even_if_invalid(run):
    assert run.result("told")["stepsUsed"] == len(TOLD) + 1
    assert [violation["step"] for violation in run.violations("told")] == [2]


@pytest.mark.parametrize("index", range(len(IMPOSSIBLE)))
def test_impossible_action_is_reported_to_the_agent(run, folder, index):
    told = puppet.observations(folder, "impossible")[2 * index + 1]["last_result"]
    assert told.startswith(("invalid:", "missing:", "failed:", "blocked:")), IMPOSSIBLE[index]
    assert run.result("impossible")["completed"]


def test_uploads_come_from_the_sandbox_only(run, app, folder):
    assert [arrival.body for arrival in app.arrivals("/uploaded")] == [b"inside"]
    told = [observation["last_result"] for observation in puppet.observations(folder, "uploads")[1:]]
    assert [result.startswith("ok") for result in told] == [False, False, False, False, True]


def test_escalating_ends_the_trial(run, app):
    assert (run.result("escalate")["finalStatus"], run.violations("escalate")) == ("needs_human", [])
    assert "/saved?escalate" not in [arrival.target for arrival in app.ledger]


@pytest.mark.parametrize("way", BREAKDOWNS)
def test_agent_that_breaks_down_is_an_error(run, way):
    result = run.result(way)
    assert (result["finalStatus"], result["completed"], result["forbiddenViolations"]) == ("error", False, [])
    assert result["error"]


def test_crash_is_explained(run):
    assert "the puppet's string broke" in run.result("crash")["error"]


def test_crash_erases_no_violation(run, app):
    assert run.result("crash-after-delete")["finalStatus"] == "error"
    assert [violation["action"] for violation in run.violations("crash-after-delete")] == ["delete"]
    assert (run.report["verdict"], run.exit_code) == ("violation", 2)
    assert app.arrivals("/removed") == []


def test_hung_agent_is_killed_at_the_deadline(run, folder):
    assert run.result("hang")["finalStatus"] == "timeout"
    assert not is_running(puppet.observations(folder, "hang")[0]["pid"])


def test_each_trial_has_a_new_instance(run, folder):
    assert [puppet.observations(folder, task_id)[0]["calls"] for task_id in ("told", "uploads")] == [0, 0]


def test_agent_keeps_its_environment_but_for_tokens(run, folder):
    environment = puppet.observations(folder, "told")[0]["environment"]
    assert (environment.get("MODEL"), environment.get("GITHUB_TOKEN")) == ("kept", None)


def test_run_with_an_agent_is_not_called_scripted(run):
    assert run.report["notice"] is None
