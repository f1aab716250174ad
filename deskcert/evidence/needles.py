"""The spellings of a sensitive value, and where they occur in a text."""

import base64
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from deskcert.evidence.unescaping import View, views

SHORT = 4
DISTINCTIVE = 8
"""A shorter value turns up by chance inside other words, numbers and paths."""

_LONGEST_WORD = 12
_BASE64_CHARACTER = re.compile(r"[A-Za-z0-9+/_-]")
_ONLY_WORDS = bytes(byte if byte > 0x7F or chr(byte).isalnum() else 0x20 for byte in range(256))
_URL_SAFE = str.maketrans("+/", "-_")
_WORD = re.compile(r"\S+")
_ELLIPSIS = re.compile(r"…|\.\.\.")
# A table of customers teaches more values than `re` itself remembers.
_compiled = lru_cache(maxsize=2**14)(re.compile)


class Needle(NamedTuple):
    """One spelling of a value, searched for in a text with its escapes undone."""

    anchor: bytes
    """A word, or part of one, in every match: looking for it first is much faster than the pattern."""
    pattern: str
    ragged_start: bool = False
    """In base64, the character before it holds bits of the value too."""
    ragged_end: bool = False


def word_bytes(text: str) -> list[bytes]:
    return text.casefold().encode(errors="replace").translate(_ONLY_WORDS).split()


def needles_of(value: str) -> Iterator[Needle]:
    trimmed = value.strip()
    # A value may itself look escaped, and then a view that undoes the text's escapes undoes its own too.
    spellings = [view.text for view in views(trimmed)]
    # Escaped byte by byte, as in the repr of bytes, UTF-8 comes back as Latin-1.
    spellings += [] if value.isascii() else [trimmed.encode(errors="replace").decode("latin-1")]
    # CSS changes case. But the password "password" must not take every label "Password" with it.
    flags = "" if trimmed.isalpha() and len(trimmed) <= _LONGEST_WORD else "(?i)"
    spellings += [] if flags and value.isascii() else [trimmed.upper()]
    for spelling in spellings:
        if len(spelling.strip()) >= SHORT:
            pattern = r"[\s+]+".join(map(re.escape, spelling.split()))
            pattern = re.sub("'+|\"+", _or_doubled, pattern)  # YAML, SQL and CSV double their quotes
            yield Needle(_anchor(spelling), flags + pattern)
    for data in {form.encode(errors="replace") for form in (value, trimmed)}:
        for offset in range(3):
            bits = 8 * (offset + len(data))
            core = base64.b64encode(bytes(offset) + data).decode()[-(-8 * offset // 6) : bits // 6]
            for form in (core, core.translate(_URL_SAFE)):
                yield Needle(_anchor(form), re.escape(form), offset > 0, bits % 6 > 0)


def occurrences(needle: Needle, text: str) -> Iterator[tuple[int, int]]:
    regex = _compiled(needle.pattern)
    match = regex.search(text)
    while match:
        start, end = match.span()
        if needle.ragged_start and start and _BASE64_CHARACTER.match(text, start - 1):
            start -= 1
        if needle.ragged_end and _BASE64_CHARACTER.match(text, end):
            end += 1
        yield start, end
        match = regex.search(text, match.start() + 1)  # a value may overlap itself


def spread(
    values: Iterable[str], text: str, pieces: Iterable[tuple[int, int]]
) -> Iterator[tuple[int, int, str]]:
    """Each part of a value that the words in the pieces spell out when read one after another."""
    words = [word for piece in pieces for word in _WORD.finditer(text, *piece)]
    starts = [0, *accumulate(len(word[0]) for word in words)]
    squeezed = lowered("".join(word[0] for word in words))
    for value in values if words[1:] else ():
        wanted, at = lowered("".join(value.split())), -1
        while len(wanted) >= SHORT and (at := squeezed.find(wanted, at + 1)) >= 0:
            first, last = (bisect_right(starts, place) - 1 for place in (at, at + len(wanted) - 1))
            spelt, offset = squeezed[starts[first] : starts[last + 1]], at - starts[first]
            if first < last and stands_out(spelt, offset, offset + len(wanted)):
                for index in range(first, last + 1):
                    shift = words[index].start() - starts[index]
                    start, end = max(at, starts[index]), min(at + len(wanted), starts[index + 1])
                    yield start + shift, end + shift, value


def cuts_in(view: View) -> list[int]:
    return [ellipsis.start() for ellipsis in _ELLIPSIS.finditer(view.text)]


def stump_before(end: int, text: str, value: str) -> int | None:
    """Where the start of the value stands, if the text was cut at `end` in the middle of it."""
    before = lowered(text[max(end - len(value), 0) : end])
    whole = lowered(" ".join(value.split()))
    at = before.find(whole[:SHORT])
    while at >= 0:
        start = end - len(before) + at
        if whole.startswith(before[at:]) and stands_out(text, start, end):
            return start
        at = before.find(whole[:SHORT], at + 1)
    return None


def stands_out(text: str, start: int, end: int) -> bool:
    """Whether a match is too long to be chance, or else is no mere part of a word."""
    return end - start >= DISTINCTIVE or not any(
        map(str.isalnum, text[start - 1 : start] + text[end : end + 1])
    )


def lowered(text: str) -> str:
    """Of the same length, which `lower` alone does not keep for one letter."""
    return text.replace("İ", "i").lower()


def _anchor(spelling: str) -> bytes:
    return max(word_bytes(" ".join(spelling.split())), key=len, default=b"")


def _or_doubled(quotes: re.Match[str]) -> str:
    return f"(?:{quotes[0]}){{1,2}}"
