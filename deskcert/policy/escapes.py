"""Searching bytes for a text that may have been escaped on its way."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote, unquote_plus

_ESCAPE_LAYERS = 3
_BACKSLASHED = re.compile(r'\\(?:u([0-9a-fA-F]{4})|(["\\/nrt]))')
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


def contains(data: bytes, needle: str, charset: str = "utf-8") -> bool:
    """Whether the bytes hold the text in UTF-8, UTF-16 or the charset, under any mix of escapes."""
    if b"\0" in data and any(needle.encode(wide, "replace") in data for wide in ("utf-16-le", "utf-16-be")):
        return True
    needle = _folded(needle)
    return any(needle in _folded(text) for text in _unescaped(data, charset))


def _folded(text: str) -> str:
    return " ".join(text.split()) or text


def _unescaped(data: bytes, charset: str) -> Iterator[str]:
    wide = ("utf-16-le", "utf-16-be") if b"\0" in data[:4] else ()
    fresh = set()
    for encoding in {"utf-8", charset, *wide}:
        with suppress(LookupError, ValueError):
            text = data.decode(encoding, "replace")
            fresh |= {text, unquote_plus(text, encoding)} if encoding == charset != "utf-8" else {text}
    seen = set(fresh)
    yield from fresh
    for _ in range(_ESCAPE_LAYERS):
        fresh = {
            undo(text) for text in fresh for undo in (_unbackslash, unquote, unquote_plus, _unmark)
        } - seen
        seen |= fresh
        yield from fresh


def _unmark(text: str) -> str:
    try:
        return html.unescape(text)
    except ValueError:  # a character reference with thousands of digits
        return text


def _unbackslash(text: str) -> str:
    if "\\" not in text:
        return text
    text = _BACKSLASHED.sub(lambda m: chr(int(m[1], 16)) if m[1] else _CONTROLS.get(m[2], m[2]), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins surrogate pairs
