"""Whether a text or a page is what the record shows, apart from what changes with every run."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

from deskcert.evidence.redaction.redactor import MASK
from deskcert.model.text import cut
from deskcert.model.tree import Node

_PORT = re.compile(r"(://[^/\s:\"]+|://\[[^\]\s]*\]|\blocalhost|\b127(?:\.\d+){3}):\d+")
_MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?"
)
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}"
_DAY = r"\d\d?(?:st|nd|rd|th)?\b"
_SPAN = r"(?:\d+|an?|a few|less than a)\s?(?:second|sec|minute|min|hour|hr|day|week|month|year|[smhd])s?\b"
_FLEETING = re.compile(
    "|".join(
        [
            r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b",
            r"(?<!\d)\d{4}-\d\d-\d\dT?|\b\d{4}/\d\d?/\d\d?\b|\b\d\d?[./]\d\d?[./](?:\d{4}|\d\d)\b",
            r"(?<!\d)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[ap]\.?m\b\.?|Z\b|\s?[+-]\d\d:?\d\d)?",
            r"\b\d\d?\s[ap]\.m\.",
            rf"\b(?:{_WEEKDAY},? )?(?:{_MONTH} {_DAY}|{_DAY} {_MONTH})(?:,? \d{{4}})?",
            rf"\b(?:about )?{_SPAN}(?:,? {_SPAN})? ago\b|\bjust now\b",
            r"\b\d+(?:\.\d+)?\s?ms\b|\b\d+\.\d+\s?s(?:ec(?:ond)?s?)?\b",
            r"\b1\d{9}(?:\d{3}){0,3}(?:\.\d+)?\b|\b0\.\d{8,}",
            r"(?<=[?&;])(?:[\w-]{0,40}(?:csrf|xsrf|token|nonce|sess|signature)[\w-]{0,40}|sig|_)=[^&\s\"]*",
            r"\bdeskcert-\w{8}\b",
        ]
    ),
    re.IGNORECASE,
)
_WORD = re.compile(r"[A-Za-z0-9_-]{8,}")
_HEX = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f]+|\d{16,}")
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]|\d+")
_MOST_CHANGES = 3


def same(recorded: str, now: str) -> bool:
    """Apart from ports, and from what a mask hides."""
    return _fits(_PORT.sub(r"\1", recorded), _PORT.sub(r"\1", now))


def alike(recorded: str, now: str) -> bool:
    """Also apart from dates, times and tokens."""
    return same(recorded, now) or _fits(steady(recorded), steady(now))


def steady(text: str) -> str:
    text = _FLEETING.sub("~", _PORT.sub(r"\1", text))
    return _WORD.sub(lambda word: "~" if _is_random(word[0]) else word[0], text)


def page_difference(recorded: list[Node], now: list[Node]) -> str | None:
    old, new = ([line for line in map(str, nodes) if line != "generic"] for nodes in (recorded, now))
    changes = list(_changes(old, new)) if old != new else []
    more = f", and {len(changes) - _MOST_CHANGES} more" if changes[_MOST_CHANGES:] else ""
    return "; ".join(changes[:_MOST_CHANGES]) + more or None


def _changes(old: list[str], new: list[str]) -> Iterator[str]:
    blocks = SequenceMatcher(None, [*map(steady, old)], [*map(steady, new)]).get_opcodes()
    old_lines, new_lines = Counter(old), Counter(new)
    for _, old_start, old_end, new_start, new_end in blocks:
        gone, come = old[old_start:old_end], new[new_start:new_end]
        if len(gone) != len(come):
            yield from (f"{_shown(line)} is gone" for line in gone if " " in line or len(gone) == 1)
            yield from (f"{_shown(line)} is new" for line in come if " " in line or len(come) == 1)
            if not any(" " in line for line in (*gone, *come)) and 1 not in (len(gone), len(come)):
                yield "its layout has changed"
            continue
        for before, after in zip(gone, come, strict=True):
            # Rows that only their dates or ids tell apart may have changed places.
            moved = before != after and new_lines[after] <= old_lines[after]
            if moved or not alike(before, after):
                yield f"{_shown(before)} is now {_shown(after)}"


def _shown(line: str) -> str:
    return cut(line.replace("/url:", "the link to", 1), 120)


def _is_random(word: str) -> bool:
    """Words, also in camelCase, are made of longer runs than a token is."""
    runs = _RUN.findall(word)
    return bool(_HEX.fullmatch(word)) or (len(word) >= 16 and len(runs) * 3.5 > len(word))


def _fits(one: str, other: str) -> bool:
    """Either may have a mask where the other has the value, which its trial had not yet learnt."""
    return one == other or _covers(one, other) or _covers(other, one)


def _covers(masked: str, text: str) -> bool:
    if MASK not in masked:
        return False
    first, *middle, last = masked.split(MASK)
    at = len(first)
    for piece in middle:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return text.startswith(first) and text[at:].endswith(last)
