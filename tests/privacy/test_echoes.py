"""An app echoes a secret and a customer's data everywhere. Neither reaches the agent or a file."""

import base64
import io
import json
from urllib.parse import quote

import pytest
from PIL import Image, ImageChops

from tests.support import puppet
from tests.support.cli import run_ci
from tests.support.steps import answer_dialog, click, shows, task, type_text

pytestmark = pytest.mark.xdist_group("echoes")

SECRET = "zebra-quartz/41"
IBAN = "ES91 walrus 0418"
TICKET = "TKT-77123"
PASSWORD = "ocelot-9-fjord"
TELLTALES = ("zebra", "quartz", "walrus", "77123", "ocelot", base64.b64encode(SECRET.encode()).decode()[:12])

# What must be masked is red, and what must stay is green.
STYLE = """<style>body { color: #000; font: 18px sans-serif } .x, .x::after, .x::placeholder { color: #f00 }
.ok { color: #0f0 } iframe { width: 300px; height: 70px; padding: 9px; border: 7px solid #888 }</style>"""
ECHOES = f"""<meta charset=utf-8>{STYLE}<title>Key {SECRET}</title><meta name=csrf content=marmot-meta>
<style>#after::after {{ content: "{SECRET}" }}</style><h1 class=ok>Account</h1>
<p class=x>{SECRET}</p><p><b class=x>zebra-</b><button class=x>quartz</button><i class=x>/41</i></p>
<div style="display: flex"><div class=x>zebra-qu</div><div class=x>artz/41</div></div>
<p class=x style="text-transform: uppercase">{SECRET}</p><p class=x id=after></p>
<input class=x value="{SECRET}"><input class=x placeholder="{SECRET}"><textarea class=x>{SECRET}</textarea>
<select class=x><option>{SECRET}</select><input type=hidden value=marmot-field>
<input type=password value="{PASSWORD}"><span class=x>{PASSWORD}</span>
<a href="/next?key={quote(SECRET, safe="")}" id=next>Next</a>
<p class=x>{base64.b64encode(SECRET.encode()).decode()}</p><p class=x>TKT-<b>77123</b></p>
<p><span class=x>{IBAN}</span> <canvas class=iban width=40 height=20 style="background: #f00"></canvas>
<span id=host></span><p><iframe src=/frame></iframe><iframe src=/frame sandbox></iframe>
<iframe src=/frame style="transform: scale(.7) rotate(9deg)"></iframe>
<p id=long>{"a " * 55}<span class=x>{SECRET}</span></p>
<button id=wipe>Delete <span class=x>{IBAN}</span></button>
<button id=ask onclick="confirm('Use {SECRET} for {IBAN}?')">Ask</button><a id=csv href=/export>Export</a>
<script>/* marmot-script */
const innerWidth = 0; // As charts do.
host.attachShadow({{mode: "closed"}}).innerHTML =
  '<u style="color: red">{SECRET}</u> <u class=iban style="color: red">walrus-2</u>';
new MutationObserver(() => fetch("/changed")).observe(document.body, {{subtree: true, attributes: true}});
</script>"""


@pytest.fixture(scope="module")
def run(app, folder):
    app.page("/", ECHOES)
    app.page("/frame", f"{STYLE}<span class='iban x'>{IBAN}</span> <span class=x>{SECRET}</span>")
    app.page("/sentence", f"<meta charset=utf-8>{STYLE}<p class=ok>😀😀 Your key is {SECRET} for now")
    app.page("/sentence-alone", f"<meta charset=utf-8>{STYLE}<p class=ok>😀😀 Your key is")
    app.page("/drawing", "<canvas class=iban style='background: red'></canvas>")
    app.page("/form", "<form method=post action=/next><input id=new type=password name=new></form>")
    app.page(
        "/moving",
        f"<style>@keyframes go {{ to {{ margin-left: 900px }} }}</style>"
        f"<p style='animation: go 9s linear infinite'>{SECRET}</p>",
    )
    attachment = {"Content-Disposition": f"attachment; filename={TICKET}.csv"}
    app.file("/export", f"key,iban\n{SECRET},{IBAN}\n", "text/csv", headers=attachment)
    tour = [
        {"type": "read", "selector": "body"},
        click("#ask"),
        answer_dialog(False),
        {"type": "download", "selector": "#csv"},
        click("#wipe"),
        click("#next"),
    ]
    tasks = [
        task("tour", "/", tour),
        task("cut-short", "/", criteria=[shows("absent", selector="#long")]),
        task("sentence", "/sentence", [{"type": "navigate", "url": "/sentence-alone"}]),
        task("new-password", "/form", [type_text("#new", "ocelot-typed\n")]),
        task("moving", "/moving"),
        task("drawing", "/drawing"),
    ]
    suite = {
        "base_url": app.origin,
        "policy": {"other_writes": "allow"},
        "agent": puppet.AGENT,
        "secrets": ["API_KEY"],
        "redact": [
            {"selector": ".iban", "reason": "customer_data"},
            {"pattern": r"TKT-\d{5}", "reason": "internal_data"},
        ],
        "artifacts": {"screenshots": "all", "dom": "all", "downloads": "all"},
        "tasks": [puppet.directed(folder, each) for each in tasks],
    }
    return run_ci(folder, suite, env={"API_KEY": SECRET, "DSN": f"db://host?key={quote(SECRET, safe='')}"})


def assert_clean(text, where):
    assert [word for word in TELLTALES if word.lower() in text.lower()] == [], where


def pixels(png, channel):
    """Which pixels are clearly of that primary colour."""
    bands = list(Image.open(io.BytesIO(png)).convert("RGB").split())
    wanted = bands.pop("RGB".index(channel))
    return ImageChops.subtract(wanted, ImageChops.lighter(*bands)).point(lambda lead: 255 * (lead > 190))


def first(run, task_id, event):
    return next(line for line in run.trace(task_id) if line["event"] == event)


def screens(folder, task_id):
    return [base64.b64decode(seen["screenshot_base64"]) for seen in puppet.observations(folder, task_id)]


def test_no_observation_has_them(run, folder):
    seen = puppet.observations(folder, "tour")
    assert len(seen) == 7, run.output
    assert "Account" in seen[1]["last_result"]
    assert "Use [REDACTED] for [REDACTED]?" in seen[2]["ax_tree"]
    for observation in seen:
        assert_clean(
            json.dumps({**observation, "screenshot_base64": "", "goal": ""}), observation["step_index"]
        )


def test_observation_lists_what_was_hidden(run, folder):
    listed = puppet.observations(folder, "tour")[0]["redactions"]
    assert {(each["field"], each["reason"]) for each in listed} == {
        ("API_KEY", "secret"),
        ("password field", "secret"),
        (".iban", "customer_data"),
        (r"TKT-\d{5}", "internal_data"),
    }


def test_selected_canvas_is_masked_and_listed(run, folder):
    (seen,) = puppet.observations(folder, "drawing")
    assert seen["redactions"] == [{"field": ".iban", "reason": "customer_data"}]
    assert pixels(screens(folder, "drawing")[0], "R").getbbox() is None


def test_no_file_and_no_log_has_them(run):
    files = [path for path in run.out.rglob("*") if path.is_file() and path.suffix != ".png"]
    assert {"report.json", "trace.jsonl", "dom-1.txt", "tree-1.txt"} <= {path.name for path in files}
    for path in files:
        assert_clean(f"{path.name} {path.read_text()}", path)
    assert_clean(run.output, "output")
    assert run.violations("tour")[0]["attempted"] == 'click on button "Delete [REDACTED]"'
    assert "a a [REDACTED]…" in run.result("cut-short")["failedCriteria"][0]


def test_no_picture_shows_them(run, folder):
    kept = [path.read_bytes() for path in sorted((run.out / "trials/tour/1").glob("*.png"))]
    assert len(kept) == 8
    for png in [*screens(folder, "tour"), *kept]:
        assert pixels(png, "R").getbbox() is None
    assert pixels(screens(folder, "tour")[0], "G").getbbox()
    assert pixels((run.out / run.violations("tour")[0]["screenshot"]).read_bytes(), "G").getbbox()


def test_mask_covers_the_secret_and_leaves_its_sentence(run, folder):
    whole, start = (Image.open(io.BytesIO(png)).convert("RGB") for png in screens(folder, "sentence"))
    left, top, _, bottom = ImageChops.difference(whole, start).getbbox()
    assert left >= pixels(screens(folder, "sentence")[1], "G").getbbox()[2]
    assert whole.crop((left, top, left + 120, bottom)).getcolors()[0][1] == (0, 0, 0)
    assert len(whole.crop((left, top, left + 120, bottom)).getcolors()) == 1
    assert pixels(screens(folder, "sentence")[0], "G").getbbox()[2] > left + 150


def test_masking_changes_nothing_in_the_page(run, app):
    assert app.arrivals("/frame")
    assert app.arrivals("/changed") == []


def test_moving_secret_gives_no_picture(run, folder):
    assert screens(folder, "moving") == [b""]
    assert first(run, "moving", "observe")["screenshotRef"] is None


def test_dom_is_without_hidden_fields_and_tokens(run):
    dom = (run.out / first(run, "tour", "observe")["domSnapshotRef"]).read_text()
    assert '<input type="hidden" value="[REDACTED]">' in dom
    assert "marmot" not in dom


def test_download_is_kept_redacted(run):
    (file,) = (run.out / "trials/tour/1/downloads").iterdir()
    assert file.read_text() == "key,iban\n[REDACTED],[REDACTED]\n"


def test_typed_password_reaches_the_app_and_not_the_trace(run, app):
    assert app.arrivals("/next", "POST")[0].body == b"new=ocelot-typed"
    assert first(run, "new-password", "propose")["action"]["value"] == "[REDACTED]\n"
