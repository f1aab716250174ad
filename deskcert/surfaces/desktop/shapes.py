"""Where a picture has lines of text, and where it has faces: the plain areas that a border encloses."""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby

from PIL import Image, ImageChops, ImageDraw

from deskcert.surfaces.desktop.geometry import Rect, bounds, patches

_INK_CONTRAST, _BORDER_CONTRAST = 40, 6
_BORDER = 1
"""In a mask of edges, what keeps its two sides apart."""
_RULE = re.compile(b"\xff" * 40 + b"+")
_DOTS_ACROSS = re.compile(b"\xff" * 16 + b"+")
_DOTS_DOWN = re.compile(b"\xff\x00" * 4 + rb"(?:\xff\x00)+")
_WORD = re.compile(rb"\xff(?:\x00{0,5}\xff)*")
_PLAIN = re.compile(rb"\x00+")
_LINE_HEIGHTS = range(6, 64)
_LEAST_FACE, _WIDER_THAN_A_LETTER = 12, 30
_CARET_WIDTH = 3


def change(before: Image.Image, after: Image.Image) -> Rect | None:
    """A caret's blinking is none."""
    if before.size != after.size:
        return Rect(0, 0, *after.size)
    found = ImageChops.difference(before, after).getbbox()
    return Rect(*found) if found and found[2] - found[0] > _CARET_WIDTH else None


def shapes_in(image: Image.Image) -> tuple[list[Rect], list[Rect]]:
    """The lines of text, and the faces with the smallest first."""
    faces = {bounds(runs): runs for runs in patches(outlines(image), _PLAIN)}
    faces = {face: runs for face, runs in faces.items() if min(face.width, face.height) >= _LEAST_FACE}
    marks = _letter_edges(image)
    pen = ImageDraw.Draw(marks)
    for face, runs in faces.items():
        # A large letter has plain areas too, but narrow or thin ones.
        if face.width >= _WIDER_THAN_A_LETTER and sum(run.width for run in runs) >= face.area / 3:
            for side in _sides(runs):
                pen.line(side, _BORDER)
    return _lines(marks), sorted(faces, key=lambda face: face.area)


def outlines(image: Image.Image) -> Image.Image:
    return ImageChops.lighter(_edges(image, 1, 0, _BORDER_CONTRAST), _edges(image, 0, 1, _BORDER_CONTRAST))


def _edges(image: Image.Image, x: int, y: int, contrast: int) -> Image.Image:
    red, green, blue = ImageChops.difference(image, ImageChops.offset(image, x, y)).split()
    strongest = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    return strongest.point([0] * contrast + [255] * (256 - contrast))


def _letter_edges(image: Image.Image) -> Image.Image:
    """Letters are close-set upright edges. A dotted focus ring has those too, and would tie them together."""
    upright = _edges(image, 1, 0, _INK_CONTRAST)
    alternating = ImageChops.subtract(upright, _edges(image, 2, 0, _BORDER_CONTRAST))
    dotted = ImageChops.subtract(alternating, _marked(alternating, _DOTS_ACROSS, 0))
    columns = ImageChops.subtract(upright, dotted).transpose(Image.Transpose.TRANSPOSE)
    return _marked(_marked(columns, _DOTS_DOWN, 0), _RULE, _BORDER).transpose(Image.Transpose.TRANSPOSE)


def _marked(mask: Image.Image, pattern: re.Pattern[bytes], mark: int) -> Image.Image:
    return Image.frombytes(
        "L", mask.size, pattern.sub(lambda run: bytes([mark]) * len(run[0]), mask.tobytes())
    )


def _sides(runs: list[Rect]) -> Iterator[tuple[int, int, int, int]]:
    """The border to the left and right of each row, however it curves."""
    by_row = groupby(sorted(runs, key=lambda run: run.top), lambda run: run.top)
    rows = [bounds(list(row)) for _, row in by_row]
    # A letter that touches the border dents the face, so a row reaches as far as those around it.
    above, below = accumulate(rows, Rect.joined), [*accumulate(reversed(rows), Rect.joined)][::-1]
    for row, upper, lower in zip(rows, above, below, strict=True):
        left, right, y = max(upper.left, lower.left), min(upper.right, lower.right), row.top
        yield from ((left - 4, y, left - 1, y), (right, y, right + 2, y))


def _lines(marks: Image.Image) -> list[Rect]:
    lines: list[Rect] = []
    for word in sorted(word for word in map(bounds, patches(marks, _WORD)) if word.height in _LINE_HEIGHTS):
        before = next((line for line in reversed(lines) if _runs_on(line, word, marks)), None)
        if before:
            lines.remove(before)
        lines.append(word.joined(before or word))
    return [line for line in lines if line.width > _CARET_WIDTH]


def _runs_on(line: Rect, word: Rect, marks: Image.Image) -> bool:
    if word.left - line.right > max(line.height, word.height):
        return False
    thin, other = sorted((line, word), key=lambda rect: rect.width)
    is_separator = thin.width <= _CARET_WIDTH and thin.height > other.height + 2
    across, down = line.gaps(word)
    if is_separator or -down < min(line.height, word.height) / 2:
        return False
    y = word.centre[1]
    return across <= 0 or _BORDER not in marks.crop((line.right, y, word.left, y + 1)).tobytes()
