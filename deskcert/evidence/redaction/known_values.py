"""The spellings of sensitive values, and where they occur in a text."""

import base64
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cached_property, lru_cache
from itertools import accumulate

from deskcert.evidence.redaction.string_index import StringIndex
from deskcert.evidence.redaction.unescaping import views

SHORT = 4
DISTINCTIVE = 8
"""A shorter value turns up by chance inside other words, numbers and paths."""

_LONGEST_WORD = 12
_BASE64_CHARACTER = re.compile(r"[A-Za-z0-9+/_-]")
_URL_SAFE = str.maketrans("+/", "-_")
_WORD = re.compile(r"\S+")
_FIXED = re.compile(r"[^\s+'\"]+")
"""What every form of a spelling has in common: spaces may become `+`, and quotes may be doubled."""
# Not the 1 of 127.0.0.1 or of a tree's [level=1].
_WORD_START = re.compile(r"(?<!\w)(?<!\d\.)(?<!level=)")
_WORD_END = re.compile(r"(?!\w|\.\d)")
_ELLIPSIS = re.compile(r"…|\.\.\.")

Found = tuple[int, int, str]
"""A start, an end, and the value that stands there."""


class KnownValues:
    """The spellings of many values. A search takes time for the text, and none for each value."""

    def __init__(self) -> None:
        self._short = StringIndex[str]()
        self._spellings = StringIndex[tuple[str, str, bool]]()
        """By its fixed characters: the value, the spelling, and whether any case will do."""
        self._unindexed: list[tuple[str, str]] = []
        """Each value and spelling that has no fixed character."""
        self._base64 = StringIndex[tuple[str, bool, bool]]()
        """The value, and whether the characters before and after hold bits of it too."""
        self._unspaced = StringIndex[str]()
        self._single_spaced = StringIndex[str]()

    def __copy__(self) -> "KnownValues":
        twin = KnownValues()
        vars(twin).update({name: copy(table) for name, table in vars(self).items()})
        return twin

    def add(self, value: str) -> None:
        trimmed = value.strip()
        if len(trimmed) < SHORT:
            self._short.add(trimmed, trimmed)
            return
        # CSS changes case. But the password "password" must not take every label "Password" with it.
        any_case = not (trimmed.isalpha() and len(trimmed) <= _LONGEST_WORD)
        for spelling in _spellings(trimmed, any_case):
            if fixed := _lowered("".join(_FIXED.findall(spelling))):
                self._spellings.add(fixed, (trimmed, spelling, any_case))
            else:
                self._unindexed.append((trimmed, spelling))
        for data in {form.encode(errors="replace") for form in (value, trimmed)}:
            for offset in range(3):
                bits = 8 * (offset + len(data))
                core = base64.b64encode(bytes(offset) + data).decode()[-(-8 * offset // 6) : bits // 6]
                for form in {core, core.translate(_URL_SAFE)}:
                    self._base64.add(form, (trimmed, offset > 0, bits % 6 > 0))
        words = _lowered(trimmed).split()
        if len(unspaced := "".join(words)) >= SHORT:
            self._unspaced.add(unspaced, trimmed)
        if len(single_spaced := " ".join(words)) >= SHORT:
            self._single_spaced.add(single_spaced, trimmed)

    def words_in(self, text: str) -> Iterator[Found]:
        """The values that are too short to count anywhere but as a whole word."""
        for start, end, value in self._short.matches(text):
            if _WORD_START.match(text, start) and _WORD_END.match(text, end):
                yield start, end, value

    def spellings_in(self, text: str) -> Iterator[Found]:
        """`text` has its escapes undone."""
        squeezed = _Squeezed(text, _FIXED, [(0, len(text))] if self._spellings else [])
        for first, last, (value, spelling, any_case) in self._spellings.matches(squeezed.text):
            start, end = squeezed.place(first), squeezed.place(last - 1) + 1
            if text[start:end] == spelling:
                yield start, end, value
            else:
                around = squeezed.place(first - 1) + 1, squeezed.place(last)
                yield from ((*span, value) for span in _occurrences(spelling, any_case, text, *around))
        for value, spelling in self._unindexed:
            yield from ((*span, value) for span in _occurrences(spelling, False, text, 0, len(text)))
        for start, end, (value, ragged_start, ragged_end) in self._base64.matches(text):
            start -= bool(ragged_start and start and _BASE64_CHARACTER.match(text, start - 1))
            end += bool(ragged_end and _BASE64_CHARACTER.match(text, end))
            yield start, end, value

    def parts_in(self, text: str, pieces: Iterable[tuple[int, int]]) -> Iterator[Found]:
        """Each part of a value that the words in the pieces spell out when read one after another."""
        squeezed = _Squeezed(text, _WORD, pieces if self._unspaced else [])
        for start, end, value in self._unspaced.matches(squeezed.text):
            starts, first, last = squeezed.starts, squeezed.word_at(start), squeezed.word_at(end - 1)
            if first == last:
                continue
            offset, spelt = starts[first], squeezed.text[starts[first] : starts[last + 1]]
            if _stands_out(spelt, start - offset, end - offset):
                for index in range(first, last + 1):
                    part_start, part_end = max(start, starts[index]), min(end, starts[index + 1])
                    yield squeezed.place(part_start), squeezed.place(part_end - 1) + 1, value

    def stumps_in(self, text: str) -> Iterator[Found]:
        """The start of a value, where the text was cut in the middle of it."""
        cuts = [ellipsis.start() for ellipsis in _ELLIPSIS.finditer(text)]
        lowered = _lowered(text) if cuts else ""
        for start, head in self._single_spaced.heads_in(lowered):
            reach = start + self._single_spaced.longest(head)
            for index in range(bisect_left(cuts, start + SHORT), bisect_right(cuts, reach)):
                if not (values := self._single_spaced.completion(lowered[start : cuts[index]])):
                    break
                if _stands_out(text, start, cuts[index]):
                    yield from ((start, cuts[index], value) for value in values)


class _Squeezed:
    """The words in some pieces of a text, in lower case and run together, and the way back to the text."""

    def __init__(self, source: str, word: re.Pattern[str], pieces: Iterable[tuple[int, int]]) -> None:
        self._source, self._word, self._pieces = source, word, list(pieces)
        self._words = [found for piece in self._pieces for found in word.findall(source, *piece)]
        self.text = _lowered("".join(self._words))

    @cached_property
    def starts(self) -> list[int]:
        """Where each word starts in `text`, and then its end."""
        return [0, *accumulate(map(len, self._words))]

    @cached_property
    def _source_starts(self) -> list[int]:
        found = (word for piece in self._pieces for word in self._word.finditer(self._source, *piece))
        return [*(word.start() for word in found), len(self._source)]

    def word_at(self, at: int) -> int:
        return bisect_right(self.starts, at) - 1

    def place(self, at: int) -> int:
        """Where `text[at]` stands in the source. Just outside the one is just outside the other."""
        index = self.word_at(at)
        return self._source_starts[index] + at - self.starts[index] if index >= 0 else -1


def _spellings(value: str, any_case: bool) -> Iterable[str]:
    # A value may itself look escaped, and then a view that undoes the text's escapes undoes its own too.
    spellings = [view.text for view in views(value)]
    # Escaped byte by byte, as in the repr of bytes, UTF-8 comes back as Latin-1.
    spellings += [] if value.isascii() else [value.encode(errors="replace").decode("latin-1")]
    spellings += [] if any_case and value.isascii() else [value.upper()]
    return dict.fromkeys(spelling.strip() for spelling in spellings if len(spelling.strip()) >= SHORT)


def _occurrences(spelling: str, any_case: bool, text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while match := _pattern(spelling, any_case).search(text, start, end):
        yield match.span()
        start = match.start() + 1  # a value may overlap itself


# A table of customers teaches more values than `re` itself remembers.
@lru_cache(maxsize=2**16)
def _pattern(spelling: str, any_case: bool) -> re.Pattern[str]:
    pattern = r"[\s+]+".join(map(re.escape, spelling.split()))
    # YAML, SQL and CSV double their quotes.
    pattern = re.sub("'+|\"+", r"(?:\g<0>){1,2}", pattern)
    return re.compile(pattern, re.IGNORECASE if any_case else 0)


def _stands_out(text: str, start: int, end: int) -> bool:
    """Whether a match is too long to be chance, or else is no mere part of a word."""
    return end - start >= DISTINCTIVE or not any(
        map(str.isalnum, text[start - 1 : start] + text[end : end + 1])
    )


def _lowered(text: str) -> str:
    """Letter by letter: `lower` alone makes two of İ, and spells a sigma by its place in the word."""
    return text.replace("İ", "i").lower().replace("ς", "σ")
