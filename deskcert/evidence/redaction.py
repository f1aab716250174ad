"""Finding and hiding sensitive values, in every form in which a page or a request may carry them."""

import re
from collections.abc import Iterable, Iterator
from copy import copy
from typing import Any, NamedTuple

from deskcert.evidence import needles
from deskcert.evidence.needles import SHORT, Needle
from deskcert.evidence.unescaping import View, views
from deskcert.model.errors import DeskCertError

MASK = "[REDACTED]"
ANYWHERE = "*"

Span = tuple[int, int, str, str]


class Hit(NamedTuple):
    start: int
    end: int
    field: str
    reason: str
    value: str | None
    """None for a pattern's match."""


class Redactor:
    def __init__(self) -> None:
        self.selectors: dict[str, str] = {}
        """The reason for each selector whose elements a surface has to learn from and to mask."""
        self.values: dict[str, tuple[str, str]] = {}
        """The field and the reason of each."""
        self._homes: dict[str, frozenset[str]] = {}
        self._needles: dict[Needle, str] = {}
        self._words: dict[re.Pattern[str], str] = {}
        self._patterns: dict[re.Pattern[str], str] = {}

    def add(self, value: str, reason: str = "secret", field: str = "", *, home: str = "") -> None:
        """`home` is an origin that has the value already, or ANYWHERE for one that is only to be hidden."""
        trimmed = value.strip()
        if not trimmed or (home == ANYWHERE and trimmed in self.values):
            return
        self._homes[trimmed] = self._homes.get(trimmed, frozenset()) - {ANYWHERE} | {home}
        if known := self.values.get(trimmed):
            if reason == "secret" != known[1]:
                self.values[trimmed] = field, reason
            return
        self.values[trimmed] = field, reason
        if len(trimmed) < SHORT:
            # Not the 1 of 127.0.0.1 or of a tree's [level=1].
            word = rf"(?<!\w)(?<!\d\.)(?<!level=){re.escape(trimmed)}(?!\w|\.\d)"
            self._words[re.compile(word)] = trimmed
            return
        for needle in needles.needles_of(value):
            if reason == "secret" or needle not in self._needles:
                self._needles[needle] = trimmed

    def add_pattern(self, regex: str, reason: str) -> None:
        try:
            self._patterns[re.compile(regex)] = reason
        except re.error as error:
            raise DeskCertError(f"redact: {regex!r} is not a regular expression: {error}.") from None

    def learn_matches(self, text: str, home: str) -> None:
        """A pattern's match becomes a value, and so is known when it is encoded, split or cut short."""
        for regex, reason in self._patterns.items():
            for match in regex.finditer(text):
                if len(match[0]) >= SHORT:
                    self.add(match[0], reason, regex.pattern, home=home)

    def is_at_home(self, value: str, origin: str) -> bool:
        return not self._homes.get(value, frozenset()).isdisjoint((origin, ANYWHERE))

    def copy(self) -> "Redactor":
        twin = Redactor()
        vars(twin).update({name: copy(table) for name, table in vars(self).items()})
        return twin

    @property
    def is_empty(self) -> bool:
        return not (self.values or self._patterns)

    @property
    def has_patterns(self) -> bool:
        return bool(self._patterns)

    def text(self, text: str) -> str:
        # A mask can make a whole word of what stood beside it, so look again.
        while spans := self.spans(text):
            text = masked(text, spans)
        return text

    def data(self, value: Any, *, keys: bool = False) -> Any:
        """A copy of JSON-like data with its strings redacted, and with `keys` its keys and numbers too."""
        if self.is_empty:
            return value
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return {self.data(k) if keys else k: self.data(item, keys=keys) for k, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(self.data(item, keys=keys) for item in value)
        if keys and type(value) in (int, float) and len(str(value)) >= SHORT and self.find(str(value)):
            return MASK
        return value

    def find(self, text: str | bytes) -> str | None:
        """The reason of a value that the text carries: `secret`, if one of them has that reason."""
        reasons = [hit.reason for hit in self.hits(readable(text))]
        return "secret" if "secret" in reasons else next(iter(reasons), None)

    def spans(self, text: str) -> list[Span]:
        """(start, end, field, reason) of what `text` would hide: in order, with overlaps joined."""
        return joined(hit[:4] for hit in self.hits(text))

    def hits(self, text: str, pieces: Iterable[tuple[int, int]] | None = None) -> Iterator[Hit]:
        """A value may be spread over `pieces`, with anything between them. By default it is white space."""
        if self.is_empty:
            return
        parts = needles.spread(self.values, text, [(0, len(text))] if pieces is None else pieces)
        spread = (Hit(start, end, *self.values[value], value) for start, end, value in parts)
        for hit in (*self._hits(text), *spread):
            yield from _outside_masks(text, hit)

    def _hits(self, text: str) -> Iterator[Hit]:
        for word, value in self._words.items():
            yield from (Hit(*match.span(), *self.values[value], value) for match in word.finditer(text))
        seen: set[bytes] = set()
        absent = list(self._needles)
        present: list[Needle] = []
        for view in views(text):
            # Views share most of their words, so each needle is tried only against the new ones.
            fresh = set(needles.word_bytes(view.text)) - seen
            seen |= fresh
            haystack = b" ".join(fresh)
            candidates, absent = absent, []
            for needle in candidates:
                (present if needle.anchor in haystack else absent).append(needle)
            for needle in present:
                value = self._needles[needle]
                for span in needles.occurrences(needle, view.text):
                    yield Hit(*view.source_span(*span), *self.values[value], value)
            yield from self._stumps(view)
            for regex, reason in self._patterns.items():
                for match in regex.finditer(view.text):
                    if match[0]:
                        yield Hit(*view.source_span(*match.span()), regex.pattern, reason, None)

    def _stumps(self, view: View) -> Iterator[Hit]:
        for end in needles.cuts_in(view):
            for value, label in self.values.items():
                if (start := needles.stump_before(end, view.text, value)) is not None:
                    yield Hit(*view.source_span(start, end), *label, value)


def readable(data: str | bytes) -> str:
    """Without NULs, ASCII in UTF-16 shows too."""
    return data if isinstance(data, str) else data.replace(b"\0", b"").decode(errors="replace")


def joined(spans: Iterable[Span]) -> list[Span]:
    ordered: list[Span] = []
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        if ordered and span[0] < ordered[-1][1]:
            start, end, field, reason = ordered[-1]
            ordered[-1] = (start, max(end, span[1]), field, reason)
        else:
            ordered.append(span)
    return ordered


def masked(text: str, spans: Iterable[Span]) -> str:
    pieces, at = [], 0
    for start, end, _, _ in spans:
        pieces += [text[at:start], MASK]
        at = end
    return "".join(pieces) + text[at:]


def _outside_masks(text: str, hit: Hit) -> Iterator[Hit]:
    """What is left of it beside the masks already in the text, so that redacting twice is harmless."""
    start, end, reach = hit.start, hit.end, len(MASK) - 1
    while start < end and (mask := text.find(MASK, max(start - reach, 0), end + reach)) >= 0:
        if mask > start:
            yield hit._replace(start=start, end=mask)
        start = mask + len(MASK)
    if start < end:
        yield hit._replace(start=start)
