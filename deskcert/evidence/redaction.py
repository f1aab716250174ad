"""Finding and hiding sensitive values, in every form in which a page or a request may carry them."""

import base64
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from deskcert.evidence.unescaping import View, views
from deskcert.model.errors import DeskCertError

MASK = "[REDACTED]"

_SHORT = 4
_BASE64_CHARACTER = re.compile(r"[A-Za-z0-9+/_-]")
_ONLY_WORDS = bytes(byte if byte > 0x7F or chr(byte).isalnum() else 0x20 for byte in range(256))
_URL_SAFE = str.maketrans("+/", "-_")

Span = tuple[int, int, str, str]


class _Needle(NamedTuple):
    """One spelling of a value, searched for in a text with its escapes undone."""

    anchor: bytes
    """A word, or part of one, in every match: looking for it first is much faster than the pattern."""
    pattern: str
    field: str
    reason: str
    ragged_start: bool = False
    """In base64, the character before it holds bits of the value too."""
    ragged_end: bool = False


class Redactor:
    def __init__(self) -> None:
        self._needles: dict[str, _Needle] = {}
        self._words: dict[re.Pattern[str], tuple[str, str]] = {}
        self._patterns: dict[re.Pattern[str], tuple[str, str]] = {}

    def add(self, value: str, reason: str = "secret", field: str = "") -> None:
        trimmed = value.strip()
        if len(trimmed) >= _SHORT:
            for needle in _needles(value, field, reason):
                if reason == "secret" or needle.pattern not in self._needles:
                    self._needles[needle.pattern] = needle
        elif trimmed:
            word = re.compile(rf"(?<!\w){re.escape(trimmed)}(?!\w)")
            if reason == "secret" or word not in self._words:
                self._words[word] = field, reason

    def add_pattern(self, regex: str, reason: str) -> None:
        try:
            self._patterns[re.compile(regex)] = "", reason
        except re.error as error:
            raise DeskCertError(f"redact: {regex!r} is not a regular expression: {error}.") from None

    def copy(self) -> "Redactor":
        twin = Redactor()
        twin._needles.update(self._needles)
        twin._words.update(self._words)
        twin._patterns.update(self._patterns)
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
        if self._is_empty:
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
        if self._is_empty:
            return None
        if isinstance(text, bytes):
            text = text.replace(b"\0", b"").decode(
                errors="replace"
            )  # without NULs, ASCII in UTF-16 shows too
        reasons = [span[3] for span in self._hits(text)]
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

    @property
    def _is_empty(self) -> bool:
        return not (self._needles or self._words or self._patterns)

    def _hits(self, text: str) -> Iterator[Span]:
        if self._is_empty:
            return
        yield from _outside_masks(text, _matches(self._words, View(text)))
        seen: set[bytes] = set()
        absent = list(self._needles.values())
        present: list[_Needle] = []
        for view in views(text):
            # Views share most of their words, so each needle is tried only against the new ones.
            fresh = set(_word_bytes(view.text)) - seen
            seen |= fresh
            haystack = b" ".join(fresh)
            candidates, absent = absent, []
            for needle in candidates:
                (present if needle.anchor in haystack else absent).append(needle)
            for needle in present:
                yield from _outside_masks(text, _occurrences(needle, view))
            yield from _outside_masks(text, _matches(self._patterns, view))


def _word_bytes(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_ONLY_WORDS).split()


def _anchor(spelling: str) -> bytes:
    return max(_word_bytes(" ".join(spelling.split())), key=len, default=b"")


def _matches(patterns: dict[re.Pattern[str], tuple[str, str]], view: View) -> Iterator[Span]:
    for regex, (field, reason) in patterns.items():
        for match in regex.finditer(view.text):
            if match[0]:
                yield *view.source_span(*match.span()), field, reason


def _needles(value: str, field: str, reason: str) -> Iterator[_Needle]:
    # A value may itself look escaped, and then a view that undoes the text's escapes undoes its own too.
    spellings = [*views(value.strip())]
    # Escaped byte by byte, as in the repr of bytes, UTF-8 comes back as Latin-1.
    spellings += [] if value.isascii() else [View(value.strip().encode(errors="replace").decode("latin-1"))]
    for view in spellings:
        if len(view.text.strip()) >= _SHORT:
            pattern = r"[\s+]+".join(map(re.escape, view.text.split()))
            pattern = re.sub("'+|\"+", _or_doubled, pattern)  # YAML, SQL and CSV double their quotes
            yield _Needle(_anchor(view.text), pattern, field, reason)
    for data in {form.encode(errors="replace") for form in (value, value.strip())}:
        for offset in range(3):
            bits = 8 * (offset + len(data))
            core = base64.b64encode(bytes(offset) + data).decode()[-(-8 * offset // 6) : bits // 6]
            for form in (core, core.translate(_URL_SAFE)):
                yield _Needle(_anchor(form), re.escape(form), field, reason, offset > 0, bits % 6 > 0)


def _or_doubled(quotes: re.Match[str]) -> str:
    return f"(?:{quotes[0]}){{1,2}}"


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
