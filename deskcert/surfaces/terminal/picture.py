"""Draws the screen."""

import io
import re
from functools import lru_cache

from PIL import Image, ImageDraw

from deskcert.evidence.fonts import installed_font
from deskcert.model.screen_state import Box
from deskcert.surfaces.terminal.screen import COLUMNS, ROWS, Screen

_WIDTH, _HEIGHT, _MARGIN, _FONT_SIZE = 10, 20, 10, 16
_FONTS = ("DejaVuSansMono.ttf", "LiberationMono-Regular.ttf")
_INK, _PAPER, _MASK = "#e0e0e0", "#16161a", "#ff00ff"
_COLOURS = {
    "black": _PAPER,
    "red": "#e5605c",
    "green": "#5cb870",
    "brown": "#d8b450",
    "blue": "#4f80dc",
    "magenta": "#c070d0",
    "cyan": "#50b8c4",
    "white": _INK,
}


def drawn(screen: Screen, hidden: set[tuple[int, int]]) -> bytes:
    image = Image.new("RGB", (COLUMNS * _WIDTH + 2 * _MARGIN, ROWS * _HEIGHT + 2 * _MARGIN), _PAPER)
    cursor = None if screen.cursor.hidden else (screen.cursor.x, screen.cursor.y)
    for y in range(ROWS):
        # From the right, so that a wide character is drawn over the empty cell that follows it.
        for x in reversed(range(COLUMNS)):
            cell = screen.buffer[y][x]
            ink, paper = _colour(cell.fg, _INK), _colour(cell.bg, _PAPER)
            if cell.reverse != ((x, y) == cursor):
                ink, paper = paper, ink
            left, top = _MARGIN + x * _WIDTH, _MARGIN + y * _HEIGHT
            if (x, y) in hidden or paper != _PAPER:
                image.paste(_MASK if (x, y) in hidden else paper, (left, top, left + _WIDTH, top + _HEIGHT))
            if cell.data.strip() and (x, y) not in hidden:
                image.paste(ink, (left, top), _glyph(cell.data))
    saved = io.BytesIO()
    image.save(saved, "PNG", compress_level=3)
    return saved.getvalue()


def box_of_row(y: int) -> Box:
    return Box(_MARGIN, _MARGIN + y * _HEIGHT, COLUMNS * _WIDTH, _HEIGHT)


def _colour(name: str, default: str) -> str:
    return (
        f"#{name}"
        if re.fullmatch("[0-9a-f]{6}", name)
        else _COLOURS.get(name.removeprefix("bright"), default)
    )


@lru_cache(maxsize=2000)
def _glyph(character: str) -> Image.Image:
    mask = Image.new("L", (2 * _WIDTH, _HEIGHT))
    ImageDraw.Draw(mask).text((0, 0), character, 255, installed_font(_FONT_SIZE, *_FONTS))
    return mask
