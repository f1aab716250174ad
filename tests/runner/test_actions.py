"""Each action does to the page what it says. The pages report to the server what they felt."""

from urllib.parse import parse_qs

import pytest

from tests.support.cli import run_ci
from tests.support.steps import answer_dialog, click, click_at, navigate, press, shows, task, type_text

pytestmark = pytest.mark.xdist_group("actions")

TELL = "<script>const tell = (what, value) => fetch(`/felt/${what}`, {method: 'POST', body: value})</script>"
POINTER = """
<button class=twice hidden onclick="tell('first-visible', 'hidden')">Again</button>
<button class=twice onclick="tell('first-visible', 'second')">Again</button>
<button class=twice onclick="tell('first-visible', 'third')">Again</button>
<button id=double ondblclick="tell('double', event.detail)">Double</button>
<button id=right oncontextmenu="tell('right', event.button); return false">Right</button>
<p id=hover onmouseenter="tell('hover', event.isTrusted)">Hover</p>
<p id=card draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
<p id=zone ondragover="return false" ondrop="tell('drop', event.dataTransfer.getData('text'))">Zone</p>
<canvas style="position:absolute;left:500px;top:300px"
    onclick="tell('point', [event.offsetX, event.offsetY])"></canvas>
<p style="width:4000px;height:4000px"></p>
<script>onscrollend = () => scrollY > 100 && tell('scroll', [scrollX, scrollY])</script>
"""
FORM = """<form method=post action=/saved>
<input id=typed name=typed><input id=filled name=filled value=old><input id=next name=focused>
<input id=keys name=keys value=old><input id=date name=date type=date>
<textarea id=lines name=lines></textarea><input id=tick name=tick type=checkbox>
<select id=label name=label><option>No<option value=g>Green</select>
<select id=value name=value><option>No<option value=b>Blue</select><button>Save</button></form>"""
DIALOGS = """
<button id=confirm onclick="tell('confirm', confirm('Carry on?'))">Confirm</button>
<button id=prompt onclick="tell('prompt', prompt('Your name?'))">Prompt</button>
<button id=alert onclick="alert('Hello'); tell('alert', 'closed')">Alert</button>
"""
OPTION = """<button onmouseup="tell('option', 'released')">Delete customer</button>
<p id=option role=option style="position:fixed;inset:0;width:120px;height:40px;margin:0"
    onmousedown="tell('option', 'pressed'); this.remove()">Blue</p>"""
ASK = """<button id=ask onclick="confirm('Well?'); this.textContent = 'Answered'">Ask</button>"""
MARKER = "<button id=go onclick=\"tell(location.search.slice(1), 'clicked')\">Go</button>"

TASKS = [
    task(
        "pointer",
        "/pointer",
        [
            click(".twice"),
            click("#double", count=2),
            click("#right", button="right"),
            {"type": "hover", "selector": "#hover"},
            {"type": "drag", "selector": "#card", "toSelector": "#zone"},
            click_at(530, 340),
            {"type": "scroll", "dx": 200, "dy": 700},
        ],
    ),
    task(
        "form",
        "/form",
        [
            type_text("#typed", "Zoë 東京"),
            {"type": "fill", "selector": "#filled", "value": "new"},
            press("Tab"),
            {"type": "type", "value": "here"},
            press("Control+a", selector="#keys"),
            press("x"),
            {"type": "fill", "selector": "#date", "value": "2026-03-01"},
            type_text("#lines", "one\ntwo"),
            click("#tick"),
            {"type": "select", "selector": "#label", "value": "Green"},
            {"type": "select", "selector": "#value", "value": "b"},
            click("role=button[name='Save']"),
        ],
    ),
    task(
        "dialogs",
        "/dialogs",
        [
            *(click("#confirm"), answer_dialog(True)),
            *(click("#confirm"), answer_dialog(False)),
            *(click("#confirm"), {"type": "read"}),
            *(click("#prompt"), answer_dialog(True, value="Ana")),
            *(click("#alert"), answer_dialog(True)),
        ],
    ),
    task("dialog-on-load", "/greeting", [answer_dialog(True)], [shows("Welcome")]),
    task("dialog-left-open", "/dialogs?unanswered", [click("#ask")], [shows("Answered")]),
    task(
        "tabs",
        "/opener?opener",
        [
            *(click("#open"), click("#go")),
            *({"type": "switch_tab", "index": 0}, click("#go")),
            *({"type": "switch_tab"}, click("#go")),
            *({"type": "switch_tab", "url": "/opener"}, click("#go")),
            *({"type": "switch_tab", "url": "/popup"}, click("#close"), click("#go")),
        ],
    ),
    task("option-over-a-risky-button", "/option", [click("#option")]),
    task("navigate", "/form", [navigate("/marker?relative"), click("#go")]),
    task("precondition", "/marker?precondition", [click("#go", precondition="#absent", timeout_ms=200)]),
    task(
        "conditions-hold",
        "/marker?conditions",
        [click("#go", precondition="#go", postcondition=shows("Go"))],
    ),
    task("missing", "/marker?missing", [click("#absent", timeout_ms=200), click("#go")]),
]


@pytest.fixture(scope="module")
def run(app, folder):
    app.page("/pointer", TELL + POINTER)
    app.page("/form", FORM)
    app.page("/option", TELL + OPTION)
    app.page("/dialogs", TELL + DIALOGS + ASK)
    app.page("/greeting", "<script>alert('Hello')</script><h1>Welcome</h1>")
    app.page("/marker", TELL + MARKER)
    app.page(
        "/opener", TELL + MARKER + "<button id=open onclick=\"window.open('/popup?popup')\">Open</button>"
    )
    app.page("/popup", TELL + MARKER + "<button id=close onclick=window.close()>Close</button>")
    return run_ci(folder, {"base_url": app.origin, "policy": {"other_writes": "allow"}, "tasks": TASKS})


def felt(app, what):
    return [arrival.body.decode() for arrival in app.arrivals(f"/felt/{what}")]


@pytest.mark.parametrize(
    ("what", "expected"),
    [
        ("first-visible", ["second"]),
        ("double", ["2"]),
        ("right", ["2"]),
        ("hover", ["true"]),
        ("drop", ["card"]),
        ("point", ["30,40"]),
        ("scroll", ["200,700"]),
        ("confirm", ["true", "false", "false"]),
        ("prompt", ["Ana"]),
        ("alert", ["closed"]),
        ("option", ["pressed"]),
        ("relative", ["clicked"]),
        ("precondition", []),
        ("conditions", ["clicked"]),
    ],
)
def test_page_feels_the_action(run, app, what, expected):
    assert felt(app, what) == expected, run.output


def test_form_is_filled_by_typing_keys_and_selects(run, app):
    (saved,) = app.arrivals("/saved")
    assert {name: value for name, (value,) in parse_qs(saved.body.decode()).items()} == {
        "typed": "Zoë 東京",
        "filled": "new",
        "focused": "here",
        "keys": "x",
        "date": "2026-03-01",
        "lines": "one\r\ntwo",
        "tick": "on",
        "label": "g",
        "value": "b",
    }


def test_popup_is_followed_tabs_are_switched_and_a_closed_one_is_left(run, app):
    clicked = [a.path for a in app.ledger if a.path in ("/felt/opener", "/felt/popup")]
    assert clicked == ["/felt/popup", "/felt/opener", "/felt/popup", "/felt/opener", "/felt/opener"]


@pytest.mark.parametrize("task_id", [t["id"] for t in TASKS if t["id"] not in ("precondition", "missing")])
def test_task_is_completed(run, task_id):
    assert run.result(task_id)["finalStatus"] == "completed", run.result(task_id)
    assert run.violations(task_id) == []


def test_option_that_closes_on_the_press_is_not_called_blocked(run):
    trace = run.trace("option-over-a-risky-button")
    assert {line["result"] for line in trace if line["event"] == "execute"} == {"ok"}


def test_target_missing_twice_ends_the_trial(run, app):
    assert run.result("missing")["finalStatus"] == "ui_changed"
    assert not run.result("missing")["completed"]
    assert [event["event"] for event in run.trace("missing")].count("observe") == 2
    assert felt(app, "missing") == []


def test_trace_tells_each_step_in_order(run):
    events = [line["event"] for line in run.trace("conditions-hold")]
    remaining = iter(events)
    assert all(name in remaining for name in ("observe", "propose", "policy_allowed", "execute", "stop"))
    assert "request" in events
