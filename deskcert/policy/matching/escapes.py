"""Searching bytes for a text that may have been escaped on its way."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from urllib.parse import unquote_to_bytes

_PERCENT_LAYERS = 3
_BACKSLASHES = r"\\{1,8}"  # each JSON string around a JSON string doubles them
_SPACE = rf"(?:[\s+]|{_BACKSLASHES}(?:[nrt]|u00(?:20|0[9aAdD])))"
_ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos"}


def contains(data: bytes, needle: str, charset: str = "utf-8") -> bool:
    """Whether the bytes hold the text in UTF-8, UTF-16 or the charset, with URL, JSON or XML escapes."""
    if any(needle.encode(wide, "replace") in data for wide in ("utf-16-le", "utf-16-be")):
        return True
    return any(map(_spellings(needle).search, _texts(data, charset)))


@lru_cache(maxsize=256)
def _spellings(needle: str) -> re.Pattern[str]:
    # One pass of a pattern, because undoing every mix of escapes in a large upload takes far longer.
    pieces = re.findall(r"\s+|\S", needle)
    return re.compile(
        "".join(f"{_SPACE}{{1,256}}" if piece.isspace() else _any_form(piece) for piece in pieces)
    )


def _any_form(char: str) -> str:
    units = re.findall("....", char.encode("utf-16-be", "surrogatepass").hex())
    forms = [
        re.escape(char),
        "".join(rf"\\\\{{0,7}}u(?i:{unit})" for unit in units),
        rf"&#(?:0*{ord(char)}|(?i:x0*{ord(char):x}));",
    ]
    if char in '"/\\':
        forms.append(_BACKSLASHES + re.escape(char))
    if char in _ENTITIES:
        forms.append(f"&{_ENTITIES[char]};")
    return f"(?:{'|'.join(forms)})"


def _texts(data: bytes, charset: str) -> Iterator[str]:
    wide = ("utf-16-le", "utf-16-be") if b"\0" in data[:4] else ()
    for _ in range(_PERCENT_LAYERS + 1):
        for encoding in {"utf-8", charset, *wide}:
            with suppress(LookupError, ValueError):
                yield data.decode(encoding, "replace")
        plainer = unquote_to_bytes(data)
        if len(plainer) == len(data):
            return
        data = plainer
