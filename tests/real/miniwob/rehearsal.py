"""Plays a solution in plain Playwright, with no DeskCert, and notes each step in three ways of aiming."""

import re

AIMS = ("selector", "ref", "point")
_BOXED_REF = re.compile(r"\[ref=\w+\].*?\[box=(-?\d+),(-?\d+),(\d+),(\d+)\]")
# A wheel scrolls over several frames, and jQuery animates by timer.
_AT_REST = """async () => {
    const state = () => [...document.querySelectorAll("#wrap *")].map((at) => at.scrollTop).join();
    for (let still = 0, last; still < 4; ) {
        await new Promise(requestAnimationFrame);
        still = state() === last && !window.jQuery?.timers.length ? still + 1 : 0;
        last = state();
    }
}"""


class Scene:
    """What a solution may look at."""

    def __init__(self, page):
        self.page = page
        self.goal = " ".join(page.inner_text("#query").split())

    def asked(self, pattern):
        found = re.search(pattern, self.goal)
        assert found, f"This seed asks: {self.goal}"
        return found[1] if found.re.groups == 1 else found.groups()

    def texts(self, selector):
        return [text.strip() for text in self.page.locator(selector).all_text_contents()]

    def element(self, selector):
        return self.page.locator(f"{selector} >> visible=true").first

    def point(self, selector, across=0.5, down=0.5):
        self.element(selector).wait_for()
        box = self.element(selector).evaluate("element => element.getClientRects()[0].toJSON()")
        return int(box["x"] + box["width"] * across), int(box["y"] + box["height"] * down)

    def place_in_tree(self, selector):
        """Which of the tree's refs is the element's, counting from 0. None if it has no ref."""
        box = self.element(selector).bounding_box().values()
        boxes = _BOXED_REF.findall(self.page.aria_snapshot(mode="ai", boxes=True))
        same = [
            place
            for place, other in enumerate(boxes)
            if all(abs(int(one) - two) < 1 for one, two in zip(other, box, strict=True))
        ]
        return same[-1] if same else None


def rehearse(page, steps_of):
    """Returns the steps for each way of aiming."""
    scene, spellings = Scene(page), {aim: [] for aim in AIMS}
    for step in steps_of(scene):
        by_point, by_ref = dict(step), dict(step)
        for end in ("", "to_"):
            if selector := step.get(f"{end}selector"):
                by_point[f"{end}x"], by_point[f"{end}y"] = scene.point(by_point.pop(f"{end}selector"))
                if (place := scene.place_in_tree(selector)) is not None:
                    del by_ref[f"{end}selector"]
                    by_ref[f"{end}ref"] = place
        for aim, spelling in zip(AIMS, (step, by_ref, by_point), strict=True):
            spellings[aim].append(spelling)
        _perform(scene, step.get("selector"), by_point)
        page.evaluate(_AT_REST)
    return spellings


def _perform(scene, selector, step):
    mouse, keyboard = scene.page.mouse, scene.page.keyboard
    match step["type"]:
        case "click":
            for key in step.get("modifiers", ()):
                keyboard.down(key)
            mouse.click(step["x"], step["y"], button=step.get("button"), click_count=step.get("count"))
            for key in step.get("modifiers", ()):
                keyboard.up(key)
        case "hover":
            mouse.move(step["x"], step["y"])
        case "scroll":
            mouse.move(step["x"], step["y"])
            mouse.wheel(0, step["dy"])
        case "drag":
            mouse.move(step["x"], step["y"])
            mouse.down()
            mouse.move(step["to_x"], step["to_y"], steps=20)
            mouse.up()
        case "fill":
            scene.element(selector).fill(step["value"])
        case "select":
            scene.element(selector).select_option(step["value"])
        case "type" | "press":
            if selector:
                scene.element(selector).focus()
            keyboard.type(step["value"]) if step["type"] == "type" else keyboard.press(step["key"])
