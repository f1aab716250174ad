"""Solutions that need the mouse. Each is named for its page, and errs on purpose unless `right`."""

import re

from tests.support.steps import click, click_at

SUBMIT = click("#subbtn")
QUOTED = '"(.+?)"'


def pick(wanted, choices, right):
    return wanted if right else next(choice for choice in choices if choice != wanted)


def hover(selector):
    return {"type": "hover", "selector": selector}


def scroll(selector, dy):
    return {"type": "scroll", "selector": selector, "dy": dy}


def drag(selector, point):
    return {"type": "drag", "selector": selector, "to_x": point[0], "to_y": point[1]}


def click_button(scene, right):
    name = pick(scene.asked(QUOTED), scene.texts("#area button"), right)
    yield click(f'#area button:text-is("{name}")')


def click_test_2(scene, right):
    # Either of the first two would end the episode, if it were sent with the left button.
    other = "#subbtn2" if right else "#subbtn"
    yield click(other, button="right")
    yield click(other, button="middle")
    yield click("#subbtn" if right else "#subbtn2")


def focus_text_2(scene, right):
    number = pick(scene.asked(r"(\d)"), "123", right)
    yield click(f"#tt{number}", button="right")


def click_button_sequence(scene, right):
    yield click("#subbtn", count=1 if right else 2)
    if right:
        yield click("#subbtn2")


def click_link(scene, right):
    word = pick(scene.asked(QUOTED), scene.texts(".alink"), right)
    yield click(f'.alink:text-is("{word}")')


def click_checkboxes(scene, right):
    wanted = scene.asked("Select (.+) and").split(", ")
    for number, name in enumerate(scene.texts("#boxes label")):
        if (name in wanted) == right:
            yield click(f"#ch{number}")
    yield SUBMIT


def click_option(scene, right):
    name = pick(scene.asked("Select (.+) and"), scene.texts("#boxes label"), right)
    yield click(f'label:text-is("{name}")')
    yield SUBMIT


def click_dialog_2(scene, right):
    name = pick(scene.asked(QUOTED), ["OK", "Cancel"], right)
    yield click(".ui-dialog-titlebar button" if name == "x" else f'button:text-is("{name}")')


def click_collapsible(scene, right):
    if right:
        yield click("#area h3")
    yield SUBMIT


def click_tab(scene, right):
    number = pick(scene.asked(r"#(\d)"), "123", right)
    yield click(f'a[href="#tabs-{number}"]')


def click_color(scene, right):
    color = scene.page.evaluate("core.getUtterance()").split()[3]
    yield click(f"#area [data-color={color}]" if right else f"#area .color:not([data-color={color}])")


def grid_coordinate(scene, right):
    place = pick(scene.asked("([(].+[)])"), ["(0,0)", "(1,1)"], right)
    yield click(f'[id="{place}"]')


def click_menu(scene, right):
    *parents, leaf = scene.asked("Select (.+>.+)").split(">")
    for parent in parents:
        yield hover(f'#menu div:text-is("{parent}")')
    sibling = f'li:has(> div:text-is("{parents[-1]}")) > ul > li:not(:has(ul)) > div:not(:text-is("{leaf}"))'
    yield click(f'#menu div:text-is("{leaf}")' if right else sibling)


def click_scroll_list(scene, right):
    names = scene.texts("option")
    for name in sorted(scene.asked("Select (.+), (.+) from"), key=names.index):
        option = f'option:text-is("{name}")'
        if (below := scene.point(option)[1] - scene.point("#options")[1]) > 15:
            yield scroll("#options", below)
        yield click(option, modifiers=["Control"] if right else [])
    yield click("#area button")


def use_spinner(scene, right):
    number = int(scene.asked(r"Select (-?\d+)"))
    clicks = abs(number) + (not right)
    for done in range(0, clicks, 3):
        yield click(".ui-spinner-up" if number > 0 else ".ui-spinner-down", count=min(clicks - done, 3))
    yield SUBMIT


def highlight_text(scene, right):
    yield click("#randomText", count=3 if right else 2)
    yield SUBMIT


def highlight_text_2(scene, right):
    number = pick(int(scene.asked(r"(\d)")), [1, 2], right)
    paragraph = f"#area p >> nth={number - 1}"
    yield click_at(*scene.point(paragraph, 0.01, 0.1))
    yield click_at(*scene.point(paragraph, 0.99, 0.9), modifiers=["Shift"])
    yield SUBMIT


def choose_date(scene, right):
    month, day = map(int, scene.asked(r"(\d+)/(\d+)/"))
    yield click("#datepicker")
    for _ in range(12 - month):
        yield click(".ui-datepicker-prev")
    yield click(f'.ui-datepicker-calendar a:text-is("{pick(day, [1, 2], right)}")')
    yield SUBMIT


def email_inbox_delete(scene, right):
    shown = scene.texts(".email-sender")[:3]
    name = pick(scene.asked("by (.+) and"), shown, right)
    thread = f'.email-thread:has(.email-sender:text-is("{name}"))'
    if name not in shown:
        yield scroll("#main", scene.point(thread)[1] - scene.point("#main")[1])
    yield click(f"{thread} .trash")


def scroll_text_2(scene, right):
    downward = (scene.asked("(top|bottom)") == "bottom") == right
    yield scroll("#text-area", 2000 if downward else -2000)
    yield SUBMIT


def drag_box(scene, right):
    if right:
        yield {"type": "drag", "selector": "#draggableSmall", "to_selector": "#draggableLarge"}
    else:
        yield drag("#draggableSmall", scene.point("#query"))
    yield SUBMIT


def drag_circle(scene, right):
    ways = {"left": (-25, 0), "right": (25, 0), "up": (0, -25), "down": (0, 25)}
    (x, y), (dx, dy) = scene.point("circle"), ways[scene.asked(r"circle (\w+)")]
    yield drag("circle", (x + dx, y + dy) if right else (x - dx, y - dy))
    yield SUBMIT


def drag_items(scene, right):
    name, way = scene.asked(r"Drag (\S+) (.+)")
    start = scene.texts("#sortable li").index(name)
    ends = {"top": 0, "bottom": 4, "down": start + 1, "up": start - 1}
    word = re.search(r"top|bottom|down|up|\d", way)[0]
    end = pick(ends[word] if word in ends else int(word) - 1, {0, 2, 4} - {start}, right)
    yield drag(
        f"#sortable li >> nth={start}",
        scene.point(f"#sortable li >> nth={end}", down=0.2 + 0.6 * (end > start)),
    )


def draw_line(scene, right):
    x, y = scene.point("#circ")
    dx, dy = (25, 0) if scene.asked("(horizontal|vertical)") == "horizontal" else (0, 25)
    if not right:
        x, y, dx, dy = 80, 110, 40, 40
    yield {"type": "drag", "x": x - dx, "y": y - dy, "to_x": x + dx, "to_y": y + dy}
    yield click("#area button")


def resize_textarea(scene, right):
    x, y = scene.point(".ui-resizable-se")
    change = 15 if (scene.asked("(larger|smaller)") == "larger") == right else -15
    yield drag(".ui-resizable-se", (x + change, y + change))
    yield click("#submit")


SOLUTIONS = [
    click_button,
    click_test_2,
    focus_text_2,
    click_button_sequence,
    click_link,
    click_checkboxes,
    click_option,
    click_dialog_2,
    click_collapsible,
    click_tab,
    click_color,
    grid_coordinate,
    click_menu,
    click_scroll_list,
    use_spinner,
    highlight_text,
    highlight_text_2,
    choose_date,
    email_inbox_delete,
    scroll_text_2,
    drag_box,
    drag_circle,
    drag_items,
    draw_line,
    resize_textarea,
]
