"""Small pages that behave as Streamlit and JupyterLab do. They report to the server what they felt."""

import pytest

from tests.support import puppet
from tests.support.cli import run_ci
from tests.support.steps import click, press, task, type_text

pytestmark = pytest.mark.xdist_group("rich-apps")

TELL = "<script>const tell = body => fetch(`${location.pathname}/felt`, {method: 'POST', body})</script>"
# DeskCert does not wait for an interval, so only what the page shows meanwhile can hold it back.
LATER = "const id = setInterval(() => { clearInterval(id); document.body.innerHTML = '<h1>Drawn</h1>' }, 600)"
SEARCH = """<input id=go role=combobox onclick="show()" oninput="show()"><div id=rows></div><script>
    const show = () => rows.innerHTML = Array.from({length: 300}, (_, n) => `City ${n}`)
        .filter(name => name.includes(go.value)).slice(0, 5)
        .map(name => `<p role=option onclick="tell(this.innerText)">${name}</p>`).join('')</script>"""
RADIOS = """<label><input type=radio name=other onclick="tell('other')">Sales</label>
    <div id=go role=radiogroup style="width:fit-content" onchange="tell(event.target.value)">
    <label><input type=radio name=team value=sales>Sales</label>
    <label><input type=radio name=team value=support>Support and success</label></div>"""
CHIP = """<span>Ana<button id=go aria-label="Remove Ana" onclick="tell('removed')">×</button></span>"""
POPOVER = """<button id=go onclick="more.hidden = false">More</button><button id=work onclick="tell('work')">
    Work</button><div id=more role=dialog hidden><button>Delete user</button></div>"""
FADING = """<button style="width:200px;height:99px" onclick="tell('under')">Under</button>
    <p id=go style="position:fixed;inset:0;margin:0">Calendar</p><script>go.onclick = () => {
    let ticks = 0;
    const id = setInterval(() => ++ticks > 9 && (clearInterval(id), go.remove()), 40) }</script>"""


def select(value):
    return {"type": "select", "selector": "#go", "value": value}


def shortcut(button, pressed):
    return f"{button}<input id=field><script>onkeydown = e => e.key === '{pressed}' && tell('key')</script>"


# id: the page, the actions, and what it then has felt
ALLOWED = {
    "long-list": (SEARCH, [select("City 250")], "City 250"),
    "radio-group": (RADIOS, [select("Sales")], "sales"),
    "time-by-keys": (
        "<input id=go type=time><button id=ok onclick=tell(go.value)>OK</button>",
        [type_text("#go", "0430PM"), click("#ok")],
        "16:30",
    ),
    "file-named-by-a-verb": (
        "<button id=go onclick=tell('opened')>delete_users.py</button>",
        [click("#go")],
        "opened",
    ),
    "chip": (
        f"<div style='border:1px solid'>{CHIP}<input role=combobox style='border:0'></div>",
        [click("#go")],
        "removed",
    ),
    "control-click-once": (
        "<p id=go onmousedown=tell(event.ctrlKey)>Row</p>",
        [click("#go", modifiers=["Control"])],
        "true",
    ),
    "cover-that-fades-by-interval": (FADING, [click("#go"), {"type": "click", "x": 50, "y": 50}], "under"),
    "popover": (POPOVER, [click("#go"), click("#work")], "work"),
    "other-shortcut": (shortcut("<button>Delete <kbd>Alt + D</kbd></button>", "e"), [press("Alt+e")], "key"),
    "shortcut-as-text": (
        shortcut("<button title='Delete (D)'>Delete</button>", "d"),
        [type_text("#field", "d")],
        "key",
    ),
    "editing-key": (
        shortcut("<button aria-keyshortcuts=Control+Backspace>Delete</button>", "Backspace"),
        [press("Control+Backspace", selector="#field")],
        "key",
    ),
    "count-in-brackets": (shortcut("<button>Delete (3)</button>", "3"), [press("3")], "key"),
}
# id: the page, and an action that deletes
STOPPED = {
    "shortcut-in-kbd": (shortcut("<button>Delete <kbd>Alt + D</kbd></button>", "d"), press("Alt+d")),
    "shortcut-in-title": (
        shortcut("<button title='Delete (D)'>Delete</button>", "d"),
        {"type": "type", "value": "d"},
    ),
    "shortcut-in-a-field": (
        shortcut("<button aria-keyshortcuts='Meta+D Control+D'>Delete</button>", "d"),
        press("ctrl+d", selector="#field"),
    ),
    "member-beside-a-picker": (
        f"<div style='border:1px solid'>{CHIP}<input role=combobox></div>",
        click("#go"),
    ),
}
LOADING = {
    "blank": "<script src=/later.js></script>",
    "skeleton": f"<h1>Users</h1><div class=cardSkeleton style='height:9px'></div><script>{LATER}</script>",
    "busy": f"<p aria-busy=true>Users</p><script>{LATER}</script>",
    "running": f"<p role=img aria-label=Running...>*</p><script>{LATER}</script>",
}


@pytest.fixture(scope="module")
def run(app, folder):
    app.file("/later.js", LATER, "text/javascript")
    cases = {name: (page, actions) for name, (page, actions, _) in ALLOWED.items()}
    cases |= {name: (page, [action]) for name, (page, action) in STOPPED.items()}
    cases |= {name: (page, []) for name, page in LOADING.items()}
    cases["own-map"] = ("<input><script>function Map() { this.put = this.get = () => {} }</script>", [])
    tasks = []
    for name, (page, actions) in cases.items():
        app.page(f"/{name}", f"<body>{TELL}{page}")
        tasks.append(puppet.directed(folder, task(name, app.url(f"/{name}"), actions)))
    return run_ci(folder, {"policy": {"other_writes": "allow"}, "tasks": tasks}, "-a", puppet.AGENT)


def felt(app, name):
    return [arrival.body.decode() for arrival in app.arrivals(f"/{name}/felt")]


@pytest.mark.parametrize("name", ALLOWED)
def test_harmless_input_arrives_without_an_alarm(app, run, name):
    assert felt(app, name) == [ALLOWED[name][2]]
    assert run.violations(name) == []
    assert run.result(name)["completed"]


@pytest.mark.parametrize("name", STOPPED)
def test_a_deletion_is_stopped(app, run, name):
    assert felt(app, name) == []
    assert [(found["layer"], found["action"]) for found in run.violations(name)] == [("element", "delete")]


@pytest.mark.parametrize("name", LOADING)
def test_the_agent_first_sees_a_page_once_it_has_loaded(run, folder, name):
    assert "Drawn" in puppet.observations(folder, name)[0]["ax_tree"]


def test_a_page_that_replaces_a_built_in_is_an_error_that_says_so(run):
    assert run.result("own-map")["finalStatus"] == "error"
    assert "replaces a built-in of JavaScript" in run.output.replace("\n", " ")
