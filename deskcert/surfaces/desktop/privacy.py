"""Finds sensitive values in what OCR read, although it may have misread them, and hides their lines."""

import io
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate

from PIL import Image

from deskcert.evidence.redaction.masks import blacked_out
from deskcert.evidence.redaction.redactor import ANYWHERE, Redactor
from deskcert.surfaces.desktop.controls import Line

_LOOKALIKES = str.maketrans("0@1i|!5$82_", "oollllssbz-")
_TELLING = 8
_RESEMBLANCE = 0.8


class Misreadings:
    """Teaches the redactor each misreading, which would otherwise give a value away in every text."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._taught: set[str] = set()

    def learn(self, lines: Sequence[Line]) -> None:
        for value, (field, reason) in list(self._redactor.values.items()):
            for line in () if value in self._taught else lines:
                if (reading := _reading_of(value, line.text)) and reading not in self._redactor.values:
                    self._taught.add(reading)
                    self._redactor.add(reading, reason, field, home=ANYWHERE)


def png_of(image: Image.Image) -> bytes:
    saved = io.BytesIO()
    image.save(saved, "PNG", compress_level=1)
    return saved.getvalue()


def masked(png: bytes, lines: Sequence[Line], redactor: Redactor) -> bytes:
    spans = redactor.spans("\n".join(line.text for line in lines))
    ends = accumulate(len(line.text) + 1 for line in lines)
    hidden = [
        line.rect.box
        for line, end in zip(lines, ends, strict=True)
        if any(start < end - 1 and stop > end - 1 - len(line.text) for start, stop, _, _ in spans)
    ]
    return blacked_out(png, hidden)


@lru_cache(maxsize=16384)
def _reading_of(value: str, text: str) -> str | None:
    """The words that resemble the value, or the part of it that a field or a line has room for."""
    wanted = _plain(value)
    if value in text or len(wanted) < _TELLING - 2:
        return None
    words = [found.span() for found in re.finditer(r"\S+", text)]
    best, reading = 0.0, None
    for number, (start, _) in enumerate(words):
        for _, end in words[number:]:
            read = _plain(text[start:end])
            if len(read) > 2 * len(wanted) + 16:
                break
            blocks = SequenceMatcher(None, wanted, read, autojunk=False).get_matching_blocks()
            shared = sum(block.size for block in blocks if block.size > 1)
            is_part = len(read) >= max(_TELLING, min(len(wanted) / 2, 12)) and shared >= 0.9 * len(read)
            if (shared >= _RESEMBLANCE * len(wanted) or is_part) and shared - len(read) / 100 > best:
                best, reading = shared - len(read) / 100, text[start:end]
    return reading


def _plain(text: str) -> str:
    return "".join(text.lower().split()).translate(_LOOKALIKES)
