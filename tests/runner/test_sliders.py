"""`fill` on sliders, judged by the last value that the app was sent."""

import pytest

from tests.support.cli import run_ci
from tests.support.steps import task

pytestmark = pytest.mark.xdist_group("sliders")

SEND = "<script>const send = (body) => navigator.sendBeacon(location.pathname, body); let at = 4</script>"
STEP = "event.preventDefault(); at += {ArrowUp: 2, ArrowRight: 2, ArrowDown: -2, ArrowLeft: -2}[event.key]"
RANGE = "<input type=range aria-label=Level min=0 max=20 step=2 value=4"
ROLE = "<div role=slider aria-label=Level tabindex=0 aria-valuenow=4"
PAGES = {
    "native": f'{RANGE} onchange="send(value)">',
    "keys-only": f'{RANGE} onkeydown="{STEP}; value = at" onkeyup="send(at)">',
    "role": f'{ROLE} onkeydown="{STEP}; ariaValueNow = at; send(at)">o</div>',
    "deaf": f'{RANGE} onkeydown="return false">',
    "deaf-role": f"{ROLE}>o</div>",
}
REACHED = [("native", "12"), ("keys-only", "12"), ("keys-only", "0"), ("role", "10"), ("role", "2")]
MISSED = [("deaf", "12"), ("deaf-role", "12"), ("role", "7"), ("role", "high"), ("native", "99")]


@pytest.fixture(scope="module")
def run(app, folder):
    tasks = []
    for kind, value in REACHED + MISSED:
        app.page(f"/{kind}-{value}", SEND + PAGES[kind])
        fill = {"type": "fill", "selector": "[aria-label=Level]", "value": value}
        tasks.append(task(f"{kind}-{value}", f"/{kind}-{value}", [fill]))
    return run_ci(folder, {"base_url": app.origin, "policy": {"other_writes": "allow"}, "tasks": tasks})


def outcome(run, name):
    return next(event["outcome"] for event in run.trace(name) if event["event"] == "execute")


@pytest.mark.parametrize(("kind", "value"), REACHED)
def test_the_app_gets_the_value(run, app, kind, value):
    sent = [arrival.body.decode() for arrival in app.arrivals(f"/{kind}-{value}", "POST")]
    assert (outcome(run, f"{kind}-{value}"), sent[-1:]) == ("ok", [value])


def test_a_native_slider_changes_once(run, app):
    assert len(app.arrivals("/native-12", "POST")) == 1


@pytest.mark.parametrize(("kind", "value"), MISSED)
def test_a_value_that_is_not_reached_fails_the_action(run, kind, value):
    assert outcome(run, f"{kind}-{value}") in ("failed", "invalid")
