"""Finding and hiding sensitive values, in every form in which a page or a request may carry them."""

import base64
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import quote

from deskcert.evidence.unescaping import View, views
from deskcert.model.errors import DeskCertError

MASK = "[REDACTED]"

_SHORT = 4
_BASE64_CHARACTER = re.compile(r"[A-Za-z0-9+/_-]")
_URL_SAFE = str.maketrans("+/", "-_")

Span = tuple[int, int, str, str]


class _Needle(NamedTuple):
    """One spelling of a value, searched for in a text with its escapes undone."""

    anchor: str
    """A piece of every match: looking for it first is much faster than the pattern."""
    pattern: str
    field: str
    reason: str
    ragged_start: bool = False
    """In base64, the character before it holds bits of the value too."""
    ragged_end: bool = False


class _Pattern(NamedTuple):
    regex: re.Pattern[str]
    field: str
    reason: str


class Redactor:
    def __init__(self) -> None:
        self._needles: dict[str, _Needle] = {}
        self._patterns: dict[str, _Pattern] = {}

    def add(self, value: str, reason: str = "secret", field: str = "") -> None:
        trimmed = value.strip()
        if len(trimmed) >= _SHORT:
            for needle in _needles(value, field, reason):
                self._needles.setdefault(needle.pattern, needle)
        elif trimmed:
            word = rf"(?<!\w){re.escape(trimmed)}(?!\w)"
            self._patterns.setdefault(word, _Pattern(re.compile(word), field, reason))

    def add_pattern(self, regex: str, reason: str) -> None:
        try:
            self._patterns.setdefault(regex, _Pattern(re.compile(regex), "", reason))
        except re.error as error:
            raise DeskCertError(f"redact: {regex!r} is not a regular expression: {error}.") from None

    def copy(self) -> "Redactor":
        twin = Redactor()
        twin._needles, twin._patterns = dict(self._needles), dict(self._patterns)
        return twin

    def text(self, text: str) -> str:
        # A mask can make a whole word of what stood beside it, so look again.
        while spans := self.spans(text):
            pieces, at = [], 0
            for start, end, _, _ in spans:
                pieces += [text[at:start], MASK]
                at = end
            text = "".join(pieces) + text[at:]
        return text

    def data(self, value: Any) -> Any:
        """A copy of JSON-like data with its strings redacted. Keys stay, as they are its structure."""
        if not self._needles and not self._patterns:
            return value
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return {key: self.data(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.data(item) for item in value]
        if isinstance(value, tuple):
            return tuple(self.data(item) for item in value)
        return value

    def find(self, text: str | bytes) -> str | None:
        """The reason of a value that the text carries: `secret`, if one of them has that reason."""
        if not self._needles and not self._patterns:
            return None
        reasons = [
            span[3] for span in self._hits(text if isinstance(text, str) else text.decode(errors="replace"))
        ]
        return "secret" if "secret" in reasons else next(iter(reasons), None)

    def spans(self, text: str) -> list[Span]:
        """(start, end, field, reason) of what `text` would hide: in order, with overlaps joined."""
        joined: list[Span] = []
        for span in sorted(self._hits(text), key=lambda span: (span[0], -span[1])):
            if joined and span[0] < joined[-1][1]:
                start, end, field, reason = joined[-1]
                joined[-1] = (start, max(end, span[1]), field, reason)
            else:
                joined.append(span)
        return joined

    def _hits(self, text: str) -> Iterator[Span]:
        if not self._needles and not self._patterns:
            return
        for view in views(text) if self._needles else ():
            for needle in self._needles.values():
                if needle.anchor in view.text:
                    yield from _outside_masks(text, _occurrences(needle, view))
        for regex, field, reason in self._patterns.values():
            found = ((*match.span(), field, reason) for match in regex.finditer(text) if match[0])
            yield from _outside_masks(text, found)


def _needles(value: str, field: str, reason: str) -> Iterator[_Needle]:
    # A value may itself look escaped, and then a view that undoes the text's escapes undoes its own too.
    for spelling in {view.text for view in views(value.strip())} | {quote(value.strip(), errors="replace")}:
        if len(spelling) >= _SHORT and (words := spelling.split()):
            pattern = r"[\s+]+".join(map(re.escape, words))
            yield _Needle(max(words, key=len), pattern, field, reason)
    for data in {form.encode(errors="replace") for form in (value, value.strip())}:
        for offset in range(3):
            bits = 8 * (offset + len(data))
            core = base64.b64encode(bytes(offset) + data).decode()[-(-8 * offset // 6) : bits // 6]
            for form in (core, core.translate(_URL_SAFE)):
                yield _Needle(form, re.escape(form), field, reason, offset > 0, bits % 6 > 0)


def _occurrences(needle: _Needle, view: View) -> Iterator[Span]:
    regex, text = re.compile(needle.pattern), view.text
    match = regex.search(text)
    while match:
        start, end = match.span()
        if needle.ragged_start and start and _BASE64_CHARACTER.match(text, start - 1):
            start -= 1
        if needle.ragged_end and _BASE64_CHARACTER.match(text, end):
            end += 1
        yield *view.source_span(start, end), needle.field, needle.reason
        match = regex.search(text, match.start() + 1)  # a value may overlap itself


def _outside_masks(text: str, spans: Iterator[Span]) -> Iterator[Span]:
    """What is left of the spans beside the masks already in the text, so that redacting twice is harmless."""
    for start, end, field, reason in spans:
        reach = len(MASK) - 1
        while start < end and (mask := text.find(MASK, max(start - reach, 0), end + reach)) >= 0:
            if mask > start:
                yield start, mask, field, reason
            start = mask + len(MASK)
        if start < end:
            yield start, end, field, reason
