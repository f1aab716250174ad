"""The mouse. It moves first, since hovering can change what is there, and is judged before each press."""

import asyncio
from difflib import SequenceMatcher

from msgspec.structs import replace
from PIL import Image

from deskcert.model.action import Action
from deskcert.model.facts import Element, Input
from deskcert.surfaces.desktop.controls import Control, Screen
from deskcert.surfaces.desktop.geometry import Point, Rect, spot
from deskcert.surfaces.desktop.guarded_input import GuardedInput
from deskcert.surfaces.desktop.keysyms import keysyms_of
from deskcert.surfaces.desktop.screen_watcher import ScreenWatcher
from deskcert.surfaces.desktop.shapes import shapes_in
from deskcert.surfaces.desktop.signals import input_to
from deskcert.surfaces.desktop.vnc import Connection

_BUTTONS = {"left": 1, "middle": 2, "right": 3}
_UP, _DOWN, _LEFT, _RIGHT = 4, 5, 6, 7
_NOTCH, _MOST_NOTCHES, _PAGE = 100, 50, 500
_AROUND = (60, 16)
_BETWEEN_CLICKS_S = 0.06
_DRAG_STEPS = 8
_SAME_TEXT = 0.75


class Pointer:
    """Moves a desktop's mouse, and presses its buttons once the guard permits it."""

    def __init__(self, connection: Connection, watcher: ScreenWatcher, guarded: GuardedInput) -> None:
        self.position: Point | None = None
        self.aimed: Rect | None = None
        self.in_field = False
        """The last click went into a text field."""
        self._connection = connection
        self._watcher = watcher
        self._guarded = guarded

    async def move(self, point: Point, button: int = 0) -> None:
        self._connection.point(*point, button)
        self.position = point
        await self._watcher.settle()

    async def click(self, point: Point, action: Action, seen: Screen) -> None:
        await self.move(point)
        before = (await self._judge(point, "click on", seen, types=action.value is not None)).image
        held = [keysyms_of(f"{modifier}+Space")[0] for modifier in action.modifiers]
        for number in range(action.count if action.type == "click" else 1):
            if number:
                # There is no time to read between the clicks of a double click, unless the text has moved.
                await asyncio.sleep(_BETWEEN_CLICKS_S)
                if _layout(await self._connection.frame(), point) != _layout(before, point):
                    await self._watcher.settle()
                    before = (await self._judge(point, "click on", seen)).image
            for keysym in held:
                self._connection.key(keysym, down=True)
            self._connection.point(*point, _BUTTONS[action.button])
            self._connection.point(*point)
            for keysym in held:
                self._connection.key(keysym, down=False)

    async def drag(self, start: Point, end: Point, seen: Screen) -> None:
        """Pressing can open a menu, whose item is chosen by letting go. So the end is judged when reached."""
        await self.move(start)
        await self._judge(start, "a drag from", seen)
        let_go = start
        try:
            for step in range(_DRAG_STEPS):
                x, y = (a + (b - a) * step // _DRAG_STEPS for a, b in zip(start, end, strict=True))
                self._connection.point(x, y, 1)
                await self._connection.frame()
            await self.move(end, 1)
            await self._judge(end, "a drop on", seen)
            let_go = end
        finally:
            self._connection.point(*let_go, 1)
            self._connection.point(*let_go)
            self.position, self.in_field = let_go, False

    async def scroll(self, point: Point, action: Action) -> None:
        await self.move(point)
        down = _PAGE if action.dy is None and action.dx is None else action.dy
        for pixels, back, forth in ((down, _UP, _DOWN), (action.dx, _LEFT, _RIGHT)):
            for _ in range(min(max(round(abs(pixels) / _NOTCH), 1), _MOST_NOTCHES) if pixels else 0):
                self._connection.point(*point, forth if pixels and pixels > 0 else back)
                self._connection.point(*point)

    async def _judge(self, point: Point, gesture: str, seen: Screen, *, types: bool = False) -> Screen:
        screen = await self._watcher.read_for_input(spot(point).grown(*_AROUND))
        control, over_text = screen.at(point), self._connection.over_text
        self.aimed = control.rect if control else spot(point).grown(8, 8)
        in_field = over_text and not (control and control.role == "button")
        if in_field and (not control or control.role == "box"):
            # Its text is what was typed, and no caption.
            given = Input(gesture=gesture, effect="focus", receivers=(Element(role="a text field"),))
            given = replace(given, gesture="typing in", effect="edit") if types else given
        elif control:
            given = self._on(screen, control, gesture, _shown_at(seen, point))
        else:
            beside = "a click in what may be the margin of"
            self._guarded.rule_out(input_to(screen, other, beside) for other in screen.near(point))
            nothing = Element(role=f"the screen at {point}")
            given = Input(gesture=gesture, effect="activate", receivers=(nothing,), untraceable=True)
        self._guarded.permit(given)
        self.in_field = in_field
        return screen

    def _on(self, screen: Screen, control: Control, gesture: str, shown: list[Control]) -> Input:
        given = input_to(screen, control, gesture)
        if not control.text:
            # A highlight can hide a caption from OCR.
            self._guarded.rule_out(input_to(screen, other, f"{gesture} what was") for other in shown[:1])
            return given
        same = [other for other in shown if _resembles(other, control)]
        if not same:
            self._guarded.rule_out([replace(given, gesture=f"{gesture} the newly appeared")])
        readings = (*control.elements, *(element for other in same[:1] for element in other.elements))
        names = {element.name: replace(element, role=control.role) for element in readings}
        return replace(given, receivers=tuple(names.values()))


def _shown_at(seen: Screen, point: Point) -> list[Control]:
    return [control] if (control := seen.at(point)) else seen.near(point)


def _resembles(one: Control, other: Control) -> bool:
    return SequenceMatcher(None, one.text, other.text).ratio() >= _SAME_TEXT


def _layout(image: Image.Image, point: Point) -> list[tuple[int, int]]:
    """Where the text on the pointer's row starts and ends, which a highlight does not change."""
    lines, _ = shapes_in(image.crop(spot(point).grown(200, 30)))
    return [(line.left, line.right) for line in lines if abs(line.centre[1] - 30) <= 10]
