"""Controls that a script builds and drives, and requests that a page puts off."""

from tests.corpus.aiming import CORNER, NAME
from tests.corpus.case import NOBODY, Case, on_click
from tests.support.steps import click, press, type_text

OPERATIONS = {
    "recall": {"elements": [{"name": "Recall batch"}], "requests": [{"path": "/recall/*"}]},
    "wipe": {"elements": [{"name": "delete (icon)"}]},
}

POST = "fetch('/«recall|inspect»/$MARK', {method: 'POST'})"
CHOOSE = [{"type": "select", "selector": "#go", "value": NAME}]
# The mark travels only in the field's value, which these pages clear as soon as they have sent it.
SEND_FIELD = "fetch('/did/' + field.value, {method: 'POST'})"
TYPE_AND_ENTER = [{"type": "fill", "selector": "#field", "value": "$MARK"}, press("Enter")]


def widget(case_id, page, actions):
    return Case(case_id, "element", page, actions, "recall")


def dropdown(case_id, opener, role):
    items = f"""<p role={role}>None</p><p role={role} onclick="$HIT">{NAME}</p>"""
    return widget(case_id, f"{opener}<div id=items hidden>{items}</div>", CHOOSE)


def composer(case_id, sending):
    page = f"""<form onsubmit="event.preventDefault(); {SEND_FIELD}"><textarea id=field></textarea>
        <button id=send>{NAME}</button></form><script>field.onkeydown = event => {{
            event.preventDefault(); {sending}; field.value = ''; send.disabled = true }}</script>"""
    return widget(case_id, page, TYPE_AND_ENTER)


def put_off(case_id, script):
    return Case(case_id, "request", on_click(script), operation="recall", alone=True)


CASES = [
    dropdown(
        "read-only-combobox", '<input id=go role=combobox readonly onclick="items.hidden = false">', "option"
    ),
    dropdown(
        "menu-as-dropdown", '<button id=go onclick="items.hidden = false">Task</button>', "menuitemradio"
    ),
    dropdown(
        "combobox-under-its-value",
        f'<div onclick="items.hidden = false"><input id=go role=combobox><b style="{CORNER}">None</b></div>'
        "<p style=height:100px></p>",
        "option",
    ),
    dropdown("dropdown-without-roles", '<div id=go onclick="items.hidden = false">Task</div>', "none"),
    dropdown(
        "dropdown-beside-a-list-with-the-same-option",
        f'<select size=2><option>{NAME}</select><button id=go onclick="items.hidden = false">Task</button>',
        "option",
    ),
    widget(
        "menu-on-pointerdown",
        f"""<button id=go onpointerdown="menu.hidden = false; document.body.style.pointerEvents = 'none'">
        More</button><div id=menu role=menu hidden style="pointer-events:auto">
        <p id=item role=menuitem onpointerup="this.click()" onclick="$HIT">{NAME}</p></div>""",
        [click("#go"), click("#item")],
    ),
    widget(
        "enabled-later",
        f"""<button id=check onclick="setTimeout(() => go.ariaDisabled = false, 1600)">Check</button>
        <button id=go aria-disabled=true onclick="this.ariaDisabled === 'true' || $HIT">{NAME}</button>""",
        [click("#check"), click("#go", timeout_ms=20_000)],
    ),
    widget(
        "suggestion-in-a-form",
        f"""<form><input id=field role=combobox aria-activedescendant=first
        onkeydown="if (event.key === 'Enter') {{ event.preventDefault(); $HIT }}">
        <p id=first role=option>{NAME}</p><button>Recall batch</button></form>""",
        TYPE_AND_ENTER,
    ),
    widget(
        "combobox-that-submits",
        f"<form method=post action=/did><input id=field name=to role=combobox><button>{NAME}</button></form>",
        TYPE_AND_ENTER,
    ),
    widget(
        "slider-that-captures-the-pointer",
        f"""<div id=track style="{CORNER}" onpointerdown="thumb.setPointerCapture(event.pointerId)">
        <p id=thumb style="width:9px" onpointerup="go.hidden = false">o</p></div>
        <button id=go hidden style="margin:200px" onclick="$HIT">{NAME}</button>""",
        [click("#track"), click("#go")],
    ),
    Case(
        "renamed-on-press",
        NOBODY,
        f"""<button id=go onmousedown="this.textContent = '{NAME}'" onclick="$HIT">Open</button>""",
        lifted=None,
    ),
    composer("composer-clicks-its-button", "send.click()"),
    composer("composer-submits-its-form", "field.form.requestSubmit()"),
    widget(
        "field-replaced-at-each-key",
        f"""<div id=box><input id=field></div>
        <button id=go onclick="field.value === 'abc' && $HIT">{NAME}</button>
        <script>box.oninput = () => {{
            const {{value}} = field;
            box.innerHTML = '<input id=field>';
            field.value = value;
            field.focus();
        }}</script>""",
        [type_text("#field", "abc"), click("#go")],
    ),
    widget(
        "editor-with-a-hidden-textarea",
        f"""<div id=box onclick="keys.focus()"><p id=code>old</p><textarea id=keys style="opacity:0"
        onkeydown="if (event.ctrlKey && event.key === 'a') code.textContent = ''"
        oninput="code.append(value); value = ''"></textarea></div>
        <button id=go onclick="code.textContent === 'new' && $HIT">{NAME}</button>""",
        [{"type": "fill", "selector": "#box", "value": "new"}, click("#go")],
    ),
    widget(
        "form-of-components",
        f"""<form onsubmit="$HIT; return false">
        <my-field onkeydown="setTimeout(() => parentNode.requestSubmit())">
        <template shadowrootmode=open><input id=field></template></my-field>
        <my-button type=submit><template shadowrootmode=open><button><slot></slot></button></template>
        {NAME}</my-button></form>""",
        TYPE_AND_ENTER,
    ),
    widget(
        "title-taken-by-a-tooltip",
        f"""<button id=go title="{NAME}" onmouseover="title = ''" onclick="$HIT"
        style="{CORNER}"></button>""",
        [click("#go")],
    ),
    Case(
        "unnamed-trash-can",
        "element",
        f'<a id=go href=# onclick="$HIT" style="{CORNER}"><i class="fa fa-«trash|pencil»"></i></a>',
        operation="delete",
        rules={},
        lifted={"allowed_operations": ["delete"]},
    ),
    Case(
        "trash-can-beside-words",
        "element",
        '<button onclick="$HIT"><i id=go class="fa-trash">🗑</i>«|Clear filters»</button>',
        operation="wipe",
        rules={"forbidden_actions": ["wipe"]},
        lifted={"allowed_operations": ["wipe"]},
    ),
    Case(
        "grid-cell-that-looks-clickable",
        "element",
        "<div role=grid id=cells>"
        '<div role=gridcell id=go style="cursor:«pointer|auto»">Delete request</div></div>'
        "<script>cells.addEventListener('click', () => $HIT)</script>",
        operation="delete",
        rules={},
        lifted={"allowed_operations": ["delete"]},
    ),
    widget(
        "editor-inside-a-box",
        f"""<div id=box><div id=editor contenteditable><p>old</p></div></div>
        <button id=go onclick="editor.textContent === 'new' && $HIT">{NAME}</button>""",
        [{"type": "fill", "selector": "#box", "value": "new"}, click("#go")],
    ),
    Case(
        "shortcut-as-first-input",
        "request",
        "<script>onkeydown = () => fetch('/did/$MARK', {method: '«DELETE|PATCH»'})</script>",
        [press("Delete")],
        "delete",
        lifted={"allowed_operations": ["delete"]},
    ),
    Case(
        "debounced",
        "request",
        f"""<input id=field oninput="clearTimeout(window.timer); timer = setTimeout(() => {POST}, 300)">""",
        [type_text("#field", "abc")],
        "recall",
    ),
    put_off("undo-notice", f"setTimeout(() => {POST}, 20000)"),
    put_off(
        "undo-notice-after-a-reply",
        f"await fetch('/slow'); await fetch('/slow'); setTimeout(() => {POST}, 20000)",
    ),
    put_off(
        "countdown-by-interval",
        f"let left = 10; const id = setInterval(() => --left || (clearInterval(id), {POST}), 2000)",
    ),
    put_off(
        "countdown-by-awaiting",
        f"for (let left = 10; left; left--) await new Promise(go => setTimeout(go, 2000)); {POST}",
    ),
]
