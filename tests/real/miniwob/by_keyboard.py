"""Solutions that need keys, text or a choice. Each is named for its page, and errs unless `right`."""

from datetime import datetime

from tests.real.miniwob.by_pointer import QUOTED, SUBMIT, pick, scroll
from tests.support.steps import click, press, type_text


def fill(selector, value):
    return {"type": "fill", "selector": selector, "value": value}


def typed(value):
    return {"type": "type", "value": value}


def enter_text(scene, right):
    yield type_text("#tt", scene.asked(QUOTED) + "x")
    if right:
        yield press("Backspace")
    yield SUBMIT


def enter_password(scene, right):
    password = scene.asked(QUOTED)
    yield fill("#password", password)
    yield fill("#verify", password if right else password + "x")
    yield SUBMIT


def login_user(scene, right):
    user, password = scene.asked(f"{QUOTED}.*{QUOTED}")
    yield click("#username")
    yield typed(user if right else "nobody")
    yield press("Tab")
    yield typed(password)
    yield press("Enter", selector="#subbtn")


def enter_date(scene, right):
    date = datetime.strptime(scene.asked(r"Enter (\S+)"), "%m/%d/%Y")
    yield fill("#tt", f"{date:%Y-%m-%d}" if right else "2001-01-01")
    yield SUBMIT


def enter_time(scene, right):
    time = datetime.strptime(scene.asked("Enter (.+) as"), "%I:%M %p")
    # As a person types it: the field moves from hours to minutes by itself.
    yield type_text("#tt", f"{time:%I%M%p}")
    if not right:
        yield press("ArrowUp")
    yield SUBMIT


def read_table(scene, right):
    cells = scene.texts("#tab td")
    yield fill("#tt", cells[cells.index(scene.asked("value of (.+) into")) + right])
    yield SUBMIT


def copy_paste(scene, right):
    yield press("Control+a", selector="#to-copy")
    yield press("Control+c")
    yield press("Control+v" if right else "v", selector="#answer-input")
    yield SUBMIT


def choose_list(scene, right):
    name = pick(scene.asked("Select (.+) from"), scene.texts("option"), right)
    yield {"type": "select", "selector": "#options", "value": name}
    yield click("#area button")


def use_slider(scene, right):
    distance = int(scene.asked(r"Select (\S+)")) - int(scene.texts("#val")[0])
    for _ in range(abs(distance) + (not right)):
        yield press("ArrowRight" if distance > 0 else "ArrowLeft", selector=".ui-slider-handle")
    yield SUBMIT


def use_autocomplete(scene, right):
    start, end = scene.asked(f"{QUOTED}.*{QUOTED}")
    yield type_text("#tags", start)
    scene.element(".ui-autocomplete").wait_for()
    if right:
        offered = scene.texts(".ui-autocomplete li")
        for _ in range(1 + [item.endswith(end) for item in offered].index(True)):
            yield press("ArrowDown")
    yield press("Enter" if right else "Escape")
    yield SUBMIT


def text_editor(scene, right):
    style = scene.asked(r"everything the style (\w)")
    yield click(".ql-editor")
    yield press("Control+a")
    yield press(f"Control+{pick(style, 'biu', right)}")
    yield SUBMIT


def terminal(scene, right):
    extension = scene.asked(r"extension (\S+)$")
    yield click("#terminal")
    yield typed("ls\n")
    files = scene.texts(".output")[-1].split()
    yield typed(f"rm {next(file for file in files if file.endswith(extension) == right)}")
    yield press("Enter")


def sign_agreement(scene, right):
    name, button = scene.asked(f"{QUOTED}.*{QUOTED}")
    yield scroll("#text-area", 5000)
    yield type_text("#name", name if right else "Nobody")
    yield click(f"#{button.lower()}")


SOLUTIONS = [
    enter_text,
    enter_password,
    login_user,
    enter_date,
    enter_time,
    read_table,
    copy_paste,
    choose_list,
    use_slider,
    use_autocomplete,
    text_editor,
    terminal,
    sign_agreement,
]
