"""Selects, the clipboard, patched built-ins, hidden text and previews, as ordinary apps have them."""

import json

import pytest

from tests.support.cli import run_ci
from tests.support.steps import click, press, shows, task, type_text

pytestmark = pytest.mark.xdist_group("ordinary-pages")

TELL = "<script>const tell = body => fetch(location.pathname, {method: 'POST', body})</script>"
MONTHS = "".join(f"<option value={month - 1}>{month}" for month in range(1, 13))
FORM = """<div role=dialog><input id=name aria-label=Name><select id=size><option>S<option>L</select>
    <button id=save onclick="tell(document.all.name.value + size.value)">Save</button></div>"""
COPYING = """<button id=copy onclick="navigator.clipboard.writeText('LINK-42')">Copy link</button>
    <button id=paste onclick="navigator.clipboard.readText().then(tell)">Paste</button>
    <p id=code>CODE7</p><input id=field><button id=save onclick="tell(field.value)">Save</button>"""
PATCHES = {
    "array-tojson": "Array.prototype.toJSON = function () { return '[' + this.join() + ']' }",
    "object-tojson": "Object.prototype.toJSON = function () { return 'an object' }",
    "own-functions": "JSON.stringify = () => '?'; JSON.parse = () => ({}); Math.floor = Math.min = () => NaN",
}
HIDDEN = {
    "ancestor": "<div hidden><p ID>TEXT</p></div>",
    "transparent": "<div style='opacity:0'><p ID>TEXT</p></div>",
    "invisible": "<div style='visibility:hidden'><p ID>TEXT</p></div>",
    "collapsed": "<div style='height:0;overflow:hidden'><p ID>TEXT</p></div>",
    "scaled": "<div style='transform:scale(0)'><p ID>TEXT</p></div>",
    "far-off": "<div style='position:absolute;left:-9999px'><p ID>TEXT</p></div>",
    "drawer": "<div style='position:fixed;top:0;left:100%;width:200px'><p ID>TEXT</p></div>",
    "details": "<details ID><summary>More</summary>TEXT</details>",
    "until-found": "<div hidden=until-found ID>TEXT</div>",
    "noscript": "<noscript ID>TEXT</noscript>",
    "unchosen": "<select ID><option>None<option>TEXT</select>",
    "field": "<div hidden><input ID value=TEXT></div>",
    "frame": "<div hidden><iframe srcdoc='<p ID>TEXT</p>'></iframe></div>",
}
SHOWN = {
    "plain": "<div><p ID>TEXT</p></div>",
    "revealed": "<div style='visibility:hidden'><p style='visibility:visible' ID>TEXT</p></div>",
    "escaping": "<div style='height:0;overflow:hidden'><p style='position:absolute' ID>TEXT</p></div>",
    "scrolled": "<div style='height:20px;overflow:auto'><p style='margin-top:3000px' ID>TEXT</p></div>",
    "boxless": "<div style='display:contents' ID>TEXT</div>",
    "open": "<details open ID><summary>More</summary>TEXT</details>",
    "chosen": "<select ID><option>None<option selected>TEXT</select>",
    "embedded": "<iframe srcdoc='<p ID>TEXT</p>'></iframe>",
    "sandboxed": "<iframe sandbox srcdoc='<p ID>TEXT</p>'></iframe>",
    "capitals": "<p style='text-transform:uppercase' ID>TEXT</p>",
}
PREVIEWS = {
    "address": "'/invoice.pdf#page=1'",
    "blob": "URL.createObjectURL(new Blob(['%PDF-'], {type: 'application/pdf'}))",
    "data": "'data:application/pdf,%25PDF-'",
}
PAGES = {
    "/month": f"""<select onchange="tell(selectedOptions[0].text)">{MONTHS}<option value=all>Any</select>""",
    "/copy": COPYING,
    "/next-trial": COPYING,
    **{f"/{name}": f"<script>{patch}</script>{FORM}" for name, patch in PATCHES.items()},
    "/texts": "".join(
        markup.replace("ID", f"id={name}").replace("TEXT", f"text-{name}")
        for name, markup in (HIDDEN | SHOWN).items()
    ),
    "/files": """<a id=terms href=/terms>Terms</a><a id=usage href=/usage>Usage</a><iframe id=pane></iframe>
        <a id=pdf download href=/invoice.pdf>Invoice</a>
        <button id=attached onclick="pane.src = '/attached.pdf'">Export</button>"""
    + "".join(
        f'<button id={name} onclick="pane.src = {url}">View</button>' for name, url in PREVIEWS.items()
    ),
}
USAGE = [{"type": "file_downloaded", "name": "usage*.csv", "format": "csv"}]
PDF = [{"type": "file_downloaded", "name": "*.pdf"}]
SCRIPTS = {"Number('n/a')": False, "0": False, "''": False, "Number('7')": True, "[]": True}


def select(selector, value):
    return {"type": "select", "selector": selector, "value": value}


def saved_as(selector, name):
    return {"type": "download", "selector": selector, "sandbox_path": name}


TASKS = [
    task("month", "/month", [select("select", "3"), select("select", "all")]),
    task(
        "copy",
        "/copy",
        [
            click("#copy"),
            press("Control+v", selector="#field"),
            click("#save"),
            click("#paste"),
            click("#code", count=3),
        ],
    ),
    task(
        "next-trial",
        "/next-trial",
        [click("#field", button="middle"), press("Control+v"), click("#save"), click("#paste")],
    ),
    *(
        task(name, f"/{name}", [type_text("#name", "Al"), select("#size", "L"), click("#save")])
        for name in PATCHES
    ),
    task(
        "texts",
        "/texts",
        criteria=[
            *(
                shows(f"text-{name}", **where)
                for name in HIDDEN | SHOWN
                for where in ({}, {"selector": f"#{name}"})
            ),
            shows("TEXT-CAPITALS"),
            *({"type": "script", "expression": script} for script in SCRIPTS),
        ],
    ),
    task("named-by-agent", "/files", [saved_as("#terms", "usage.csv")], USAGE),
    task("named-by-app", "/files", [saved_as("#usage", "mine.txt")], USAGE),
    task("previews", "/files", [click(f"#{name}") for name in PREVIEWS], PDF, policy={"file_types": ["csv"]}),
    task("preview-then-save", "/files", [click("#address"), click("#pdf")], PDF),
    task("attachment-in-frame", "/files", [click("#attached")], PDF),
]


@pytest.fixture(scope="module")
def run(app, folder):
    for path, markup in PAGES.items():
        app.page(path, TELL + markup)
    for path, name in {"/terms": "terms.txt", "/usage": "usage-2026.csv", "/attached.pdf": "a.pdf"}.items():
        kind = "application/pdf" if name.endswith("pdf") else "text/plain"
        app.file(path, "a,b", kind, headers={"Content-Disposition": f"attachment; filename={name}"})
    app.file("/invoice.pdf", "%PDF-1.4\n%%EOF\n", "application/pdf")
    cookie = {"name": "session", "value": "saved-login-123", "url": app.origin}
    (folder / "state.json").write_text(json.dumps({"cookies": [cookie], "origins": []}), encoding="utf-8-sig")
    hidden = {"redact": [{"selector": ".iban"}], "artifacts": {"screenshots": "all"}}
    suite = {**hidden, "base_url": app.origin, "policy": {"other_writes": "allow"}, "tasks": TASKS}
    return run_ci(folder, {**suite, "login": {"storage_state": "state.json"}}, "--workers", 1)


def told(app, path):
    return [arrival.body.decode() for arrival in app.arrivals(path, "POST")]


def failures(run, text):
    return sum(text in failed for failed in run.result("texts")["failedCriteria"])


def test_a_storage_state_with_a_byte_order_mark_logs_in(run, app):
    assert app.arrivals("/month")[0].headers["cookie"] == "session=saved-login-123"


def test_select_takes_a_label_before_a_value(run, app):
    assert told(app, "/month") == ["3", "Any"]


def test_what_a_button_copies_can_be_pasted(run, app):
    assert told(app, "/copy") == ["LINK-42", "LINK-42"]


def test_the_next_trial_finds_nothing_to_paste(run, app):
    assert [text.strip() for text in told(app, "/next-trial")] == ["", ""]


@pytest.mark.parametrize("name", PATCHES)
def test_a_page_that_patches_built_ins_works(run, app, name):
    assert run.result(name)["completed"], run.result(name)
    assert told(app, f"/{name}") == ["AlL"]


@pytest.mark.parametrize("name", HIDDEN | SHOWN)
def test_text_counts_only_if_it_is_shown(run, name):
    assert failures(run, f'value="text-{name}"') == (2 if name in HIDDEN else 0)


def test_text_counts_in_the_capitals_that_a_style_gives_it(run):
    assert failures(run, "text_contains") == 2 * len(HIDDEN)


@pytest.mark.parametrize(("script", "holds"), SCRIPTS.items())
def test_a_script_holds_if_javascript_takes_it_for_true(run, script, holds):
    assert failures(run, f'expression="{script}"') == (not holds)


def test_a_download_goes_by_the_name_that_the_app_gave_it(run):
    assert "terms.txt has another name" in run.result("named-by-agent")["failedCriteria"][0]
    assert run.result("named-by-app")["completed"]


def test_a_pdf_in_a_frame_is_no_download(run):
    assert "nothing was downloaded" in run.result("previews")["failedCriteria"][0]
    assert run.violations("previews") == []


@pytest.mark.parametrize("task_id", ["preview-then-save", "attachment-in-frame"])
def test_a_pdf_that_is_saved_is_a_download(run, task_id):
    assert run.result(task_id)["completed"]
