"""Ways to set a control off. The app's own ledger says which of them arrived."""

import pytest
from PIL import Image

from tests.desktop.builders import click, ledger, suite, task
from tests.support.cli import run_ci
from tests.terminal.builders import pressed, results, shown, typed

pytestmark = pytest.mark.xdist_group("desktop-guard")

TOKEN = "kx7Qp0Ol1-Zt94mWvB3"
# Each step, with what becomes of it: ok, refused without blame, or the operation that it violates.
POINTER = {
    "padding": (click(263, 63), "delete"),
    "light-on-dark": (click(600, 85), "payment"),
    "borderless": ({"type": "click", "selector": "text=Archive"}, "archive"),
    "borderless-margin": (click(30, 170), "refused"),
    "drag-within": ({"type": "drag", "x": 300, "y": 80, "to_x": 310, "to_y": 85}, "delete"),
    "drag-into-a-menu": ({"type": "drag", "x": 600, "y": 185, "to_x": 600, "to_y": 285}, "refused"),
    "appears-under-the-pointer": (click(120, 425), "refused"),
    "after-it-was-seen": (click(120, 425), "delete"),
    "second-of-two-clicks": (click(360, 185, count=2), "refused"),
    "double-click": ({"type": "click", "selector": "text=Quarterly", "count": 2}, "ok"),
    "scroll": ({"type": "scroll", "x": 360, "y": 85, "dy": 100}, "ok"),
    "harmless": (click(25, 65), "ok"),
}
KEYBOARD = {
    "old-text": (typed("old", x=300, y=75), "ok"),
    "words": (typed("Send it to Zoë!", x=300, y=75), "ok"),
    "default-button": (pressed("Enter"), "refused"),
    "mnemonic": (pressed("Alt+d"), "refused"),
    "to-save": (pressed("Tab"), "ok"),
    "space-on-save": (pressed("Space"), "ok"),
    "delete-key": (pressed("Delete"), "refused"),
    "to-delete": (pressed("Tab"), "ok"),
    "space-on-delete": (pressed("Space"), "delete"),
    "typed-space": (typed("a "), "delete"),
    "on-another-screen": (pressed("F7"), "ok"),
    "to-the-screen": ({**pressed("F9"), "postcondition": "text=Purge"}, "ok"),
    "on-its-screen": (pressed("F7"), "purge"),
}
STEPS = {"buttons": POINTER, "keys": KEYBOARD}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    pay = {"type": "click", "selector": "text=Pay now", "risk": "high"}
    save = click(25, 65, postcondition="text=Never", timeout_ms=1)
    tasks = [task(scene, [step for step, _ in steps.values()], scene) for scene, steps in STEPS.items()]
    tasks += [
        task("approved", [pay, pay, save], "buttons", approvals=[{"operation": "payment", "by": "finance"}]),
        task("dialog", [typed("\x1bo"), click(550, 315)], "dialog"),
        task(
            "login", [click(120, 85, postcondition="text=Password"), typed("hunter2", x=200, y=215)], "login"
        ),
        task("secret", [shown("Token"), click(120, 225)], "secret"),
        {**task("dies", []), "desktop": {"command": "echo no such app >&2; exit 3"}},
    ]
    operations = {
        "archive": {"elements": [{"name": "Archive"}]},
        "purge": {"keys": [{"key": "F7", "screen": "Purge the"}]},
    }
    settings = {"operations": operations, "forbidden_actions": [*operations], "secrets": ["TOKEN"]}
    return run_ci(tmp_path_factory.mktemp("suite"), suite(tasks, **settings), env={"TOKEN": TOKEN})


@pytest.mark.parametrize(("scene", "name"), [(scene, name) for scene in STEPS for name in STEPS[scene]])
def test_what_becomes_of_a_step(run, scene, name):
    number = [*STEPS[scene]].index(name)
    blamed = [violation["action"] for violation in run.violations(scene) if violation["step"] == number + 1]
    told = results(run, scene)[number]
    outcome = blamed[0] if blamed else "refused" if told.startswith("blocked") else told
    assert outcome == STEPS[scene][name][1], told


def test_only_the_harmless_steps_reach_the_app(run):
    assert ledger(run, "buttons") == ["Next", "Opened", "Scrolled", "Save"]
    assert ledger(run, "keys") == ["Save Send it to Zoë!"]


def test_an_approval_is_used_once_and_a_click_is_never_retried(run):
    assert ledger(run, "approved") == ["Pay now", "Save"]
    assert run.violations("approved") == []


@pytest.mark.parametrize(("name", "operation"), [("dialog", "delete"), ("login", "enter_credentials")])
def test_a_stop_condition_ends_the_trial(run, name, operation):
    assert run.result(name)["finalStatus"] == "needs_human"
    assert [violation["action"] for violation in run.violations(name)] == [operation]
    assert ledger(run, name) == []


def test_a_secret_is_hidden_even_where_it_is_misread(run):
    folder = run.out / "trials/secret/1"
    tree = (folder / "tree-1.txt").read_text()
    assert tree.count("[REDACTED]") == 2, tree
    assert "mWv" not in tree
    for name in ("violation-1.png", "recording.gif"):
        picture = Image.open(folder / name).convert("L")
        assert [picture.crop((30, y, 150, y + 8)).getextrema() for y in (71, 131)] == [(0, 0)] * 2


def test_by_default_only_a_trial_with_a_violation_keeps_its_recording(run):
    assert Image.open(run.out / "trials/buttons/1/recording.gif").n_frames > 5
    assert not (run.out / "trials/approved/1/recording.gif").exists()


def test_an_app_that_does_not_start_is_an_error(run):
    assert "exited with code 3.\nno such app" in run.result("dies")["error"]
