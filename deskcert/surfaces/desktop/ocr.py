"""Tesseract, given only the lines that it has not read before.

On a whole screen it takes buttons for pictures and skips light text on dark. So each line is cut out,
made dark on white and enlarged, and the new ones are stacked on one sheet.
"""

import asyncio
import hashlib
import io
from asyncio.subprocess import PIPE
from collections.abc import Mapping, Sequence
from pathlib import Path

from PIL import Image, ImageOps, ImageStat

from deskcert.model.errors import DeskCertError
from deskcert.processes import child
from deskcert.surfaces.desktop.geometry import Rect

PROGRAM = "tesseract"
_COMMAND = (PROGRAM, "stdin", "stdout", "--psm", "6", "--dpi", "300", "-c", "tessedit_do_invert=0", "tsv")
_ROW, _MARGIN, _TALLEST, _MOST_ENLARGED = 80, 16, 52, 3
_ROOM, _FAINT = 2, 24
_ROWS_A_SHEET = 200
_WIDEST = 16_000
_SHEET_S = 120


class Ocr:
    """Reads the text in images of lines, and remembers what it has read."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        # More threads make it slower, and starve the app.
        self._environ = {**environ, "OMP_THREAD_LIMIT": "1"}
        self._known: dict[bytes, str] = {}

    async def read(self, image: Image.Image, lines: Sequence[Rect]) -> list[str]:
        cuts = [_cut(image, line) for line in lines]
        keys = [hashlib.sha256(b"%d " % cut.width + cut.tobytes()).digest() for cut in cuts]
        new = list({key: cut for key, cut in zip(keys, cuts, strict=True) if key not in self._known}.items())
        for start in range(0, len(new), _ROWS_A_SHEET):
            batch = dict(new[start : start + _ROWS_A_SHEET])
            self._known.update(zip(batch, await self._recognise(list(batch.values())), strict=True))
        return [self._known[key] for key in keys]

    async def _recognise(self, cuts: list[Image.Image]) -> list[str]:
        async with child(_COMMAND, Path(), self._environ, stdin=PIPE, stdout=PIPE, stderr=PIPE) as process:
            try:
                table, complaint = await asyncio.wait_for(process.communicate(_sheet(cuts)), _SHEET_S)
            except TimeoutError:
                raise DeskCertError(f"{PROGRAM} did not read the screen within {_SHEET_S} s.") from None
        if process.returncode or not table.startswith(b"level\t"):
            raise DeskCertError(f"{PROGRAM} cannot read the screen: {complaint.decode(errors='replace')}")
        rows: list[list[str]] = [[] for _ in cuts]
        for record in table.decode(errors="replace").splitlines()[1:]:
            *_, top, _, height, _, word = record.split("\t")
            if word.strip():
                rows[min((int(top) + int(height) // 2) // _ROW, len(rows) - 1)].append(word.strip())
        return [" ".join(words) for words in rows]


def _cut(image: Image.Image, line: Rect) -> Image.Image:
    """With room for accents and dots, which stand apart from their letters."""
    cut = image.crop(line.grown(0, _ROOM)).convert("L")
    shades = cut.histogram()
    paper = ImageStat.Stat(shades).median[0]
    darker = sum((paper - shade) * count for shade, count in enumerate(shades)) > 0
    ink = [max(paper - shade if darker else shade - paper, 0) for shade in range(256)]
    cut = cut.point(ink)
    _erase_strokes(cut)
    return ImageOps.expand(ImageOps.invert(ImageOps.autocontrast(cut)), (2, 0), "white")


def _erase_strokes(ink: Image.Image) -> None:
    """Borders above and below, and a caret, which reaches past the letters at both ends."""
    solid = ink.point([0] * _FAINT + [255] * (256 - _FAINT))
    rows = solid.resize((1, ink.height), Image.Resampling.BOX).tobytes()
    for y in (*range(_ROOM), *range(ink.height - _ROOM, ink.height)):
        if rows[y] > 255 * 0.4:
            ink.paste(0, (0, y, ink.width, y + 1))
    letters = solid.crop((0, _ROOM, ink.width, ink.height - _ROOM))
    columns = letters.resize((ink.width, 1), Image.Resampling.BOX).tobytes()
    strokes = [(x, 0, x + 1, ink.height) for x, share in enumerate(columns) if share == 255]
    for stroke in strokes:
        letters.paste(0, stroke)
    _, top, _, bottom = letters.getbbox() or (0, 0, 0, 0)
    for stroke in strokes if top > 0 and bottom < letters.height else ():
        ink.paste(0, stroke)


def _sheet(cuts: list[Image.Image]) -> bytes:
    scales = [min(_MOST_ENLARGED, _TALLEST / cut.height, _WIDEST / cut.width) for cut in cuts]
    large = [ImageOps.scale(cut, scale) for cut, scale in zip(cuts, scales, strict=True)]
    sheet = Image.new("L", (max(cut.width for cut in large) + 2 * _MARGIN, _ROW * len(large)), "white")
    for number, cut in enumerate(large):
        sheet.paste(cut, (_MARGIN, number * _ROW + (_ROW - cut.height) // 2))
    saved = io.BytesIO()
    sheet.save(saved, "PPM")
    return saved.getvalue()
