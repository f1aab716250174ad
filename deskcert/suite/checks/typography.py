"""Finds what a word processor or a web page puts in place of quotes, dashes and spaces.

Such a character looks like the one that was typed, and makes a rule match nothing. A suite that means the
character itself says so, and each message gives the way.
"""

import re
import unicodedata
from collections.abc import Iterator

from deskcert.suite.located_value import Entry

CURLY_QUOTES = "“”„‟‘’‚‛«»‹›″′＂＇´"
DASHES = "‐‑‒–—―−"
# Not the joiners and direction marks, which Persian, Hebrew and emoji are spelt with.
SPACES = "\xa0\xad\u2000-\u200b\u2028\u2029\u202f\u205f\u2060\ufeff"

TYPOGRAPHIC = re.compile(f"[{CURLY_QUOTES}{DASHES}…{SPACES}\u200c-\u200f\u202a-\u202e\u2066-\u2069]")
"""None of these is part of the syntax of a path, a selector or a command."""

_QUOTE = f"[{CURLY_QUOTES}\"']"
_PADDING = f"[\\s{SPACES}\u200e\u200f]*"
_OPENING = re.compile(f"{_PADDING}{_QUOTE}")
# An apostrophe inside a word closes nothing.
_CLOSED_EARLY = re.compile(f"{_QUOTE}(?!\\w)")
_CLOSING = re.compile(f"{_QUOTE}[,;]?$")
_UNLIKE_PROSE = re.compile(
    f"[{SPACES}]"
    "|(?<![^\x00-\x7f])[\u200c-\u200f\u202a-\u202e\u2066-\u2069](?![^\x00-\x7f])"
    f"|(?<![^\x00-\x7f])[{DASHES}](?=[!-~])"
    f"|(?<=[=:(\\[{{])[{CURLY_QUOTES}]|[{CURLY_QUOTES}](?=[=:\\]}}])"
    f"|^[{CURLY_QUOTES}](?=.*[{CURLY_QUOTES}]$)"
)


def describe(char: str) -> str:
    name = f"U+{ord(char):04X} {unicodedata.name(char, 'control character').lower()}"
    return f"{char} ({name})" if char.isprintable() else f"an invisible character ({name})"


def retype(char: str) -> str:
    """The start of a message, which the way to keep the character may follow."""
    plain = '"' if char in "“”„‟«»″＂" else "'" if char in CURLY_QUOTES else "-" if char in DASHES else ""
    remedy = f"Type {plain} in its place" if plain else "Remove it, or retype the text"
    return f"holds {describe(char)}, as pasted text may. {remedy}"


def is_in_false_quotes(text: str) -> bool:
    """Whether quotes that are no syntax stand around it all, as in “Save”, and unlike in “Acme” was saved."""
    opening = _OPENING.match(text)
    if not opening:
        return False
    rest = TYPOGRAPHIC.sub(lambda found: found[0] * found[0].isprintable(), text[opening.end() :]).strip()
    # With no closing quote, YAML has cut the value short at a comma or a #.
    return bool(rest) and bool(_CLOSING.search(rest) or not _CLOSED_EARLY.search(rest))


def check_unquoted(text: str) -> Iterator[str]:
    """For a scalar that has no quotes of YAML's. It is not repeated, since it may be a password."""
    if is_in_false_quotes(text):
        yield (
            "YAML takes curly quotes, and any after an invisible character, for part of the text. Retype "
            "them as straight ones. If they do belong to the text, put straight quotes around them."
        )
    elif found := re.search(f"([{SPACES}])#", text):
        yield f"{retype(found[1])}: no comment starts after it. If all this is text, put it in quotes."


def check_key(key: str) -> Iterator[str]:
    """For a key that the suite chooses, such as the name of an operation or of a request's field."""
    if is_in_false_quotes(key) and key[0] not in "\"'":
        yield "YAML takes curly quotes for part of the key. Retype them as straight ones."


def find_unlike_prose(text: str, meant: frozenset[str] = frozenset()) -> str | None:
    """Prose has quotes around a word in it, apostrophes, and dashes between spaces."""
    return next((char for char in _UNLIKE_PROSE.findall(text) if char not in meant), None)


def check_exact(entry: Entry, text: str | None = None) -> Iterator[str]:
    """For text, the entry's or a part of it, that is compared character by character."""
    if char := find_unlike_prose(entry.written if text is None else text, entry.escaped):
        yield f"{retype(char)}. If it is meant, write it as \\u{ord(char):04x}, in double quotes."
