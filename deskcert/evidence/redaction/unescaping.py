"""A text with its escapes undone, and the way back from a place in it to the original."""

import re
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import lru_cache
from html.entities import html5

_LAYERS = 3
_CONTROLS = dict(zip("0abtnvfreNL_P", "\0\a\b\t\n\v\f\r\x1b\x85\u2028\xa0\u2029", strict=True))
_TAIL = r"%[89ab][0-9a-f]"


def _percent(escape: str) -> str:
    if escape[1] in "uU":
        return chr(int(escape[2:], 16))
    data = bytes.fromhex(escape.replace("%", ""))
    return data.decode("latin-1") if len(data) == 1 else data.decode(errors="replace")


def _entity(escape: str) -> str:
    if escape[1] != "#":
        return html5.get(escape[1:], escape)
    number = escape[2:].rstrip(";").lower()
    return chr(min(int(number[1:], 16) if number[0] == "x" else int(number), sys.maxunicode))


def _backslash(escape: str) -> str:
    kind, rest = escape[1], escape[2:]
    if kind in "\r\n":
        return ""  # YAML's line continuation
    if not rest:
        return _CONTROLS.get(kind, kind)
    if "\\" in rest:
        return bytes.fromhex(rest[:4] + rest[6:]).decode("utf-16-be")
    return chr(min(int(rest, 16), sys.maxunicode))


# Each is undone alone, since a value may hold what looks like an escape of another kind.
_ESCAPES: tuple[tuple[re.Pattern[str], Callable[[str], str]], ...] = (
    (
        re.compile(
            rf"%(?i:[cd][0-9a-f]{_TAIL}|e[0-9a-f](?:{_TAIL}){{2}}|f[0-4](?:{_TAIL}){{3}}"
            r"|[0-9a-f]{2}|u[0-9a-f]{4})"
        ),
        _percent,
    ),
    (re.compile(r"&(?:#[0-9]{1,8};?|#[xX][0-9a-fA-F]{1,8};?|[a-zA-Z][a-zA-Z0-9]{1,31};)"), _entity),
    (
        re.compile(
            r"\\(?:U[0-9a-fA-F]{8}|(?i:ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|u[0-9a-f]{4}"
            r"|x[0-9a-f]{2})|\r?\n[ \t]*|[0abtnvfreNL_P\W])"
        ),
        _backslash,
    ),
)


class UnescapedText:
    """A text with some escapes undone, which can map a span back to the original."""

    def __init__(self, text: str, source: "UnescapedText | None" = None) -> None:
        self.text = text
        self._source = source
        self._starts: list[int] = []
        self._escapes: list[tuple[int, int, int]] = []
        """For each undone escape: where it ends here, and where it starts and ends in the source."""

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` stands in the original text."""
        if self._source is None:
            return start, end
        return self._source.source_span(self._source_of(start)[0], self._source_of(end - 1)[1])

    def _source_of(self, at: int) -> tuple[int, int]:
        index = bisect_right(self._starts, at) - 1
        if index < 0:
            return at, at + 1
        end, source_start, source_end = self._escapes[index]
        if at < end:
            return source_start, source_end
        return source_end + at - end, source_end + at - end + 1

    def undo(self, escape: re.Pattern[str], meaning: Callable[[str], str]) -> "UnescapedText":
        view = UnescapedText("", self)
        shrunk = 0

        def replace(match: re.Match[str]) -> str:
            nonlocal shrunk
            plain = _meaning_of(match[0], meaning)
            start, end = match.span()
            view._starts.append(start - shrunk)
            view._escapes.append((start - shrunk + len(plain), start, end))
            shrunk += end - start - len(plain)
            return plain

        view.text = escape.sub(replace, self.text)
        return view


@lru_cache(maxsize=4096)
def _meaning_of(escape: str, meaning: Callable[[str], str]) -> str:
    return meaning(escape)


def views(text: str) -> Iterator[UnescapedText]:
    """The text itself, then each different text that comes of undoing up to three layers of escapes."""
    layer = [UnescapedText(text)]
    seen = {text}
    yield from layer
    for _ in range(_LAYERS):
        sources, layer = layer, []
        for source in sources:
            for escape, meaning in _ESCAPES:
                if escape.search(source.text) and (view := source.undo(escape, meaning)).text not in seen:
                    seen.add(view.text)
                    layer.append(view)
                    yield view
