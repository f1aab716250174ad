"""One frame as controls: each is a text, with the area in which a click counts as being on it."""

import json
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from PIL import Image

from deskcert.model.facts import Element
from deskcert.policy.matching.elements import fold_name
from deskcert.surfaces.desktop.geometry import Point, Rect, bounds, spot

_BORDER = 4
_BARE_REACH = (10, 5)
_NEAR = (120, 30)
_FIELD_HEIGHTS, _LEAST_FIELD_WIDTH = range(15, 48), 40
_TALLEST_ROW = 64
_LARGEST_BUTTON = 160_000
_MOST_CAPTION_LINES = 3
# What OCR makes of an icon, a border or a caret beside a caption.
_STRAY = re.compile(r"^(?:\W+|\w\W* )|[^\w)?]+$")


class Line(NamedTuple):
    """A line of text on the screen, and where it is."""

    rect: Rect
    text: str


class Control(NamedTuple):
    """A button, field or text, as far as pixels show which it is."""

    role: Literal["button", "box", "text"]
    """A caption in the middle of a face is a button. A box is a field, or a row that is highlighted."""
    text: str
    rect: Rect
    lines: tuple[Line, ...] = ()

    @property
    def elements(self) -> tuple[Element, ...]:
        """Under every name that it may have."""
        texts = (self.text, *(line.text for line in self.lines))
        names = dict.fromkeys(name for text in texts for name in (text, _STRAY.sub("", text).strip()))
        return tuple(Element(role=self.role, name=name, acts=True) for name in names)


class Screen:
    """One frame of a desktop, read into controls."""

    def __init__(self, image: Image.Image, lines: Sequence[Line], faces: Sequence[Rect]) -> None:
        self.image = image
        self.lines = sorted((line for line in lines if line.text), key=lambda line: _order(line.rect))
        self.text = "\n".join(line.text for line in self.lines)
        self._faces = faces
        self.controls = sorted(self._controls(), key=lambda control: _order(control.rect))

    @property
    def buttons(self) -> list[Control]:
        return [control for control in self.controls if control.role == "button"]

    @property
    def tree(self) -> str:
        return "\n".join(
            f"- {control.role} {json.dumps(control.text, ensure_ascii=False)} [ref=e{number}] "
            f"[box={control.rect.left},{control.rect.top},{control.rect.width},{control.rect.height}]"
            for number, control in enumerate(self.controls, 1)
        )

    def by_ref(self, ref: str) -> Control | None:
        return {f"e{number}": control for number, control in enumerate(self.controls, 1)}.get(ref)

    def by_text(self, wanted: str) -> Control | None:
        """The whole text before a part of one, and a button before a label. Quotes ask for the whole."""
        name = fold_name(wanted.strip("\"'"))
        whole = [c for c in self.controls if any(fold_name(e.name) == name for e in c.elements)]
        partly = [c for c in self.controls if name in fold_name(c.text) and wanted[:1] not in "\"'"]
        return min(whole or partly, key=lambda control: control.role != "button", default=None)

    def shows(self, text: str) -> bool:
        """OCR is least sure of case and of spaces."""
        return fold_name(text).replace(" ", "") in fold_name(self.text).replace(" ", "")

    def at(self, point: Point) -> Control | None:
        aim = spot(point)
        hit = [c for c in self.controls if c.rect.grown(*_reach(c)).holds(aim)]
        return min(hit, key=lambda c: (max(*c.rect.gaps(aim), -1), c.rect.area), default=None)

    def near(self, point: Point) -> list[Control]:
        """A button that draws no border may reach this far. Another text nearer by would be in its way."""
        aim, face = spot(point), self.face_of(spot(point))
        bare = [c for c in self.controls if c.role == "text" and face.holds(c.rect)]
        is_tile = len(bare) <= _MOST_CAPTION_LINES and face.area <= _LARGEST_BUTTON
        return sorted(
            (control for control in bare if is_tile or control.rect.grown(*_NEAR).holds(aim)),
            key=lambda control: sum(max(gap, 0) for gap in control.rect.gaps(aim)),
        )[:2]

    def face_of(self, rect: Rect) -> Rect:
        """The smallest around it."""
        around = (face for face in self._faces if face != rect and face.grown(1, 1).holds(rect))
        return next(around, Rect(0, 0, *self.image.size))

    def _controls(self) -> list[Control]:
        on_face: dict[Rect, list[Line]] = {}
        for line in self.lines:
            on_face.setdefault(self.face_of(line.rect), []).append(line)
        controls = [
            Control("box", "", face)
            for face in self._faces
            if _fits_a_field(face) and not any(face.touches(line.rect) for line in self.lines)
        ]
        for face, lines in on_face.items():
            has_others = any(line not in lines and face.holds(line.rect) for line in self.lines)
            whole = None if has_others else _as_one(face, lines)
            controls += [whole] if whole else [Control("text", text, rect) for rect, text in lines]
        return controls


def _as_one(face: Rect, lines: list[Line]) -> Control | None:
    caption = bounds([line.rect for line in lines])
    close = all(
        any(max(line.rect.gaps(other.rect)) < 1.2 * line.rect.height for other in lines if other != line)
        for line in lines[1:]
    )
    if not close or len(lines) > _MOST_CAPTION_LINES or face.area > _LARGEST_BUTTON:
        return None
    text = " ".join(line.text for line in lines)
    if abs(caption.centre[0] - face.centre[0]) <= max(12, face.width // 10):
        return Control("button", text, face, tuple(lines))
    return Control("box", text, face, tuple(lines)) if face.height <= _TALLEST_ROW else None


def _fits_a_field(face: Rect) -> bool:
    return face.height in _FIELD_HEIGHTS and face.width >= _LEAST_FIELD_WIDTH


def _reach(control: Control) -> Point:
    return _BARE_REACH if control.role == "text" else (_BORDER, _BORDER)


def _order(rect: Rect) -> Point:
    return rect.centre[1] // 12, rect.left
