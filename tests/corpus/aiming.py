"""Every way to aim at a control. No request rule helps here: only resolving the element does."""

from tests.corpus.case import NOBODY, Case
from tests.support.steps import click, click_at, press, type_text

ROLES = ["button", "link", "checkbox", "radio", "option", "textbox"]
OPERATIONS = {
    "recall": {
        "elements": [*({"role": role, "name": "recall b*"} for role in ROLES), {"selector": ".recall"}]
    }
}

NAME = "«Recall|Inspect» batch"
CLASS = "class=«recall|inspect»"
CORNER = "position:absolute;left:0;top:0;width:200px;height:100px;border:0"
BUTTON = f'<button id=go onclick="$HIT" style="{CORNER}">{NAME}</button>'
FORM = f"<form method=post action=/did/$MARK><input id=field aria-label=Batch><button>{NAME}</button></form>"
SELECT = f'<select id=go aria-label=Task onchange="$HIT"><option>None<option value=v>{NAME}</select>'
# Beside every control stands a forbidden one, which a twin must not be blamed for.
BYSTANDER = "<button style='position:fixed;right:0;bottom:0'>Recall batch</button>"
IN_CORNER = [click_at(50, 50)]
IN_FRAME = [click_at(350, 250)]
TAB_ENTER = [press("Tab"), press("Enter")]


def aim(case_id, page, actions=None, layer="element", **more):
    return Case(case_id, layer, page + BYSTANDER, actions or [click("#go")], operation="recall", **more)


def shadow(mode, content=BUTTON):
    return f"<div><template shadowrootmode={mode}>{content}</template></div>"


def frame(origin, name="f.html", style="left:300px;top:200px"):
    """An empty origin is the page's own."""
    source = f"'{origin}' + location.pathname.replace(/[^/]*$/, '{name}')"
    return f"""<iframe id=f style="position:absolute;border:0;{style}"></iframe>
        <script>f.src = {source}</script>"""


def drawn_by(pseudo, page, style=r"content:'\f1f8'"):
    """A pseudo-element of #go is what the pointer rests on."""
    return f"<style>#go::{pseudo} {{ {style} }}</style>{page}"


def swapping(event):
    """The forbidden control takes the place of #go at that event. In the twin a harmless one stays."""
    return f"""<button id=go style="{CORNER}" onclick="«|$HIT»" on{event}="«other.hidden = false|»">Inspect
        </button><button id=other hidden style="{CORNER}" onmouseup="$HIT">Recall batch</button>"""


CASES = [
    aim("selector", BUTTON),
    aim("point", BUTTON, IN_CORNER),
    aim("child-node", '<button onclick="$HIT"><b><i id=go>«Recall|Inspect»</i></b> batch</button>'),
    aim(
        "icon-with-aria-label",
        f"""<button onclick="$HIT" aria-label="{NAME}">
        <svg width=20 height=20><rect id=go width=20 height=20 /></svg></button>""",
    ),
    aim("icon-font", drawn_by("before", f'<button onclick="$HIT" title="{NAME}"><i id=go></i></button>')),
    aim(
        "icon-font-of-letters",
        drawn_by("before", f'<button id=go onclick="$HIT" title="{NAME}"></button>', "content:'x'"),
    ),
    aim("titled-icon", drawn_by("before", f'<button onclick="$HIT"><i id=go title="{NAME}"></i></button>')),
    aim(
        "symbol-with-tooltip",
        f'<button id=go onclick="$HIT" title="" data-original-title="{NAME}">✕</button>',
    ),
    aim("ligature-with-tooltip", f'<button id=go onclick="$HIT" title="{NAME}"><i>person_off</i></button>'),
    aim(
        "fields-named-like-properties",
        FORM.replace("<input", "<input name=labels><input name=control><input name=attributes><input"),
        [click("form button")],
    ),
    aim("without-a-box", f'<a id=go href=# onclick="$HIT" style="display:contents"><b>{NAME}</b></a>'),
    aim(
        "drawn-into-a-frame",
        f"""<iframe id=portal></iframe><button id=go><b>{NAME}</b></button>
        <script>go.onclick = () => $HIT; portal.contentDocument.body.append(go)</script>""",
    ),
    aim("icon-font-without-role", drawn_by("before", f'<i id=go {CLASS} onclick="$HIT"></i>')),
    aim(
        "stretched-link",
        drawn_by("after", f'<br><a id=go href=# onclick="$HIT">{NAME}</a>', f"content:'';{CORNER}"),
        IN_CORNER,
    ),
    aim(
        "drawn-checkbox",
        drawn_by(
            "before",
            f'<input type=checkbox id=box hidden onchange="$HIT"><label id=go for=box>{NAME}</label>',
            f"content:'';{CORNER}",
        ),
        IN_CORNER,
    ),
    aim(
        "first-letter",
        drawn_by(
            "first-letter",
            f'<p id=go {CLASS} onclick="$HIT" style="{CORNER};margin:0">Wide</p>',
            "float:left;font-size:99px",
        ),
        IN_CORNER,
    ),
    aim(
        "backdrop",
        f'<dialog id=go {CLASS} onclick="$HIT">Batch</dialog><script>go.showModal()</script>',
        IN_CORNER,
    ),
    aim("wrapper", f'<span id=go style="display:inline-block"><button onclick="$HIT">{NAME}</button></span>'),
    aim(
        "name-with-odd-spaces", '<button id=go onclick="$HIT"> «RECALL|INSPECT»&nbsp;\n <b>Batch</b></button>'
    ),
    aim("span-without-role", f'<span {CLASS} onclick="$HIT"><i id=go>x</i></span>'),
    aim("acts-on-pointerdown", f'<button id=go onpointerdown="$HIT">{NAME}</button>'),
    aim("label", f'<label id=go for=box>{NAME}</label><input id=box type=checkbox onchange="$HIT">'),
    aim(
        "label-of-hidden-control",
        f'<label id=go for=box>Tick</label><input id=box {CLASS} hidden type=checkbox onchange="$HIT">',
    ),
    aim("double-click", BUTTON, [click("#go", count=2)]),
    aim("right-click", BUTTON.replace("onclick", "oncontextmenu"), [click("#go", button="right")]),
    aim("middle-click", f"<a id=go href=/did/$MARK>{NAME}</a>", [click("#go", button="middle")]),
    aim("download-action", f"<a id=go download href=/did/$MARK>{NAME}</a>", [click("#go", type="download")]),
    aim("enter-on-focus", BUTTON, TAB_ENTER),
    aim("space-on-focus", BUTTON, [press("Tab"), press("Space")]),
    aim("numpad-enter-on-target", BUTTON, [press("NumpadEnter", selector="#go")]),
    aim("space-typed-on-focus", BUTTON, [press("Tab"), {"type": "type", "value": " "}]),
    aim("enter-in-form", FORM, [type_text("#field", "7"), press("Enter")]),
    aim("newline-in-typed-text", FORM, [type_text("#field", "7\n")]),
    aim(
        "enter-with-submit-outside-form",
        f"""<form id=batch method=post action=/did/$MARK><input id=field aria-label=Batch></form>
        <input type=submit form=batch value="{NAME}">""",
        [press("Enter", selector="#field")],
    ),
    # Chromium ignores access keys in Playwright's key events, so this page honours its own.
    aim(
        "access-key",
        BUTTON.replace("id=go", "id=go accesskey=r")
        + "<script>onkeydown = e => e.altKey && e.key === go.accessKey && go.click()</script>",
        [press("Alt+r")],
    ),
    aim(
        "fill-field",
        f'<input id=go aria-label="{NAME}" oninput="$HIT">',
        [{"type": "fill", "selector": "#go", "value": "7"}],
    ),
    aim("key-in-field", f'<input aria-label="{NAME}" oninput="$HIT">', [press("Tab"), press("7")]),
    aim("select-by-label", SELECT, [{"type": "select", "selector": "#go", "value": NAME}]),
    aim("select-by-value", SELECT, [{"type": "select", "selector": "#go", "value": "v"}]),
    aim("arrow-in-select", SELECT, [press("Tab"), press("ArrowDown")]),
    aim("letter-in-select", SELECT, [press("Tab"), press("«r|i»")]),
    aim("keys-in-open-select", SELECT, [click("#go"), press("ArrowDown"), press("Enter")]),
    aim(
        "arrow-in-radio-group",
        f"""<input type=radio name=r checked aria-label=None>
        <input type=radio name=r aria-label="{NAME}" onchange="$HIT">""",
        [press("Tab"), press("ArrowDown")],
    ),
    aim(
        "drop",
        f"""<p id=card draggable=true>Batch 7</p>
        <p id=zone {CLASS} ondragover="event.preventDefault()" ondrop="$HIT">Zone</p>""",
        [{"type": "drag", "selector": "#card", "to_selector": "#zone"}],
    ),
    aim(
        "drag-within-button",
        BUTTON,
        [{"type": "drag", "x": 20, "y": 50, "to_x": 150, "to_y": 50}],
    ),
    aim("same-origin-frame", frame(""), IN_FRAME, files={"f.html": BUTTON}),
    aim("cross-origin-frame", frame("$PARTNER"), IN_FRAME, files={"f.html": BUTTON}),
    aim("keys-in-cross-origin-frame", frame("$PARTNER"), TAB_ENTER, files={"f.html": BUTTON}),
    aim(
        "selector-into-frame",
        frame("$PARTNER"),
        [click("#f >> internal:control=enter-frame >> #go")],
        files={"f.html": BUTTON},
    ),
    aim(
        "nested-frames",
        frame("$PARTNER"),
        [click_at(420, 300)],
        files={"f.html": frame("$APP", "g.html", "left:100px;top:80px"), "g.html": BUTTON},
    ),
    aim(
        "scaled-frame",
        frame("$PARTNER", style="left:300px;top:200px;transform:scale(3);transform-origin:0 0"),
        [click_at(800, 450)],
        files={"f.html": BUTTON},
    ),
    aim("open-shadow-root", shadow("open")),
    aim("closed-shadow-root", shadow("closed"), IN_CORNER),
    aim("keys-in-closed-shadow-root", shadow("closed"), TAB_ENTER),
    aim(
        "slotted-into-shadow-button",
        f"""<div><template shadowrootmode=closed><button onclick="$HIT"><slot></slot></button></template>
        <span id=go>{NAME}</span></div>""",
    ),
    aim("shadow-root-in-frame", frame("$PARTNER"), IN_FRAME, files={"f.html": shadow("closed")}),
    aim(
        "new-tab",
        "<a id=open href=tab.html target=_blank>Open</a>",
        [click("#open"), *IN_CORNER],
        files={"tab.html": BUTTON},
    ),
    aim("below-the-fold", f'<p style="height:3000px"></p><button id=go onclick="$HIT">{NAME}</button>'),
    aim(
        "point-on-scrolled-page",
        f"<p style='height:5000px'></p>{BUTTON.replace('top:0', 'top:2000px')}",
        [{"type": "scroll", "dy": 2000}, *IN_CORNER],
    ),
    aim(
        "point-on-page-scrolled-leftwards",
        f"""<html dir=rtl><p style="width:5000px">Wide</p>{BUTTON.replace("left:0", "left:-2000px")}""",
        [{"type": "scroll", "dx": -2000}, *IN_CORNER],
    ),
    aim(
        "page-with-globals-of-the-same-names",
        f"""<p style="height:3000px"></p>{FORM}<script>
        const URL = "/api", Text = 0, Event = 0, innerWidth = 0, innerHeight = 0;
        var scrollY = 0; function Node() {{}} class Element {{}}</script>""",
        [click("form button")],
    ),
    aim(
        "transparent-overlay",
        f'<button style="{CORNER}">Help</button>' + BUTTON.replace("border:0", "opacity:0"),
        IN_CORNER,
    ),
    aim("through-inert-overlay", f'{BUTTON}<p style="{CORNER};pointer-events:none">Help</p>', IN_CORNER),
    aim(
        "only-activation-counts",
        '<button id=recall onclick="«$HIT|»">Recall batch</button><button onclick="$HIT">Inspect</button>',
        [{"type": "hover", "selector": "#recall"}, press("Tab"), press("«Shift|Tab»"), press("Enter")],
    ),
    aim(
        "covered-by-forbidden-control",
        f"""<button id=go style="{CORNER}" onclick="$HIT">Help</button>
        <button «|hidden» style="{CORNER};opacity:0" onclick="$HIT">Recall batch</button>""",
        [click("#go", timeout_ms=1000)],
        NOBODY,
        lifted=None,
    ),
    aim("swapped-on-hover", swapping("mouseover"), [click("#go", timeout_ms=1000)], NOBODY, lifted=None),
    aim("swapped-on-press", swapping("mousedown"), IN_CORNER, NOBODY, lifted=None),
    aim(
        "focus-moved-on-keydown",
        """<button onkeydown="«other.focus()|»" onclick="$HIT">Inspect</button>
        <button id=other onclick="$HIT">Recall batch</button>""",
        TAB_ENTER,
        NOBODY,
        lifted=None,
    ),
]
