"""Keeps text from a page, an agent or a suite as text, wherever it is shown."""

import re
from functools import lru_cache

# Controls, bidirectional overrides, lone surrogates and the two characters that XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# CI runners obey `::name::` at the start of a line, where wrapping can put it, and `##[name]` anywhere.
# The gap is a real space because a culture-aware string search skips zero-width characters.
_LOG_COMMAND = re.compile(r":(?=:[A-Za-z][\w-]*(?: .*)?::)|##(?=\w*\[)")
# Words that GitHub turns into a mention, reference, link, emoji or formula even when they are escaped.
_LIVE_WORD = re.compile(r"[@#$]|://|www\.|gh-\d|:[\w+-]+:|\b[0-9a-f]{7,40}\b", re.IGNORECASE)
_INLINE_MARKUP = re.compile(r"[\\`*\[\]<>&~|]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_MARKUP = re.compile(r"^(?=[-+=])|^\d+(?=[.)](?: |$))")


def plain(text: str, limit: int = 2000) -> str:
    """One line of at most about `limit` characters, safe in a terminal, a CI log and XML."""
    line = " ".join(text.split())
    if len(line) > limit:
        line = line[: limit - 1] + "…"
    return _LOG_COMMAND.sub(r"\g<0> ", printable(line))


def printable(text: str) -> str:
    """Spells out the characters that would hide or reorder their neighbours. Lines and tabs stay."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def without_output(message: str) -> str:
    """A message's first line. The rest quotes a process, which may have printed a secret.

    A CI runner masks secrets in its log, but not in a comment, nor once Markdown has escaped them.
    """
    words, _, output = message.strip().partition("\n")
    return f"{words} (see report.json)" if output else words


def markdown_code(text: str, limit: int = 300) -> str:
    """A code span, inside which GitHub interprets nothing."""
    return _code_span(plain(text, limit) or " ")


# A long report is rendered many times over, to find how much of it fits.
@lru_cache(maxsize=2**14)
def markdown_text(text: str, limit: int = 500) -> str:
    """Prose that renders as itself."""
    words = [
        _code_span(word) if _LIVE_WORD.search(word) else _INLINE_MARKUP.sub(r"\\\g<0>", word)
        for word in plain(text, limit).split(" ")
    ]
    return _BLOCK_MARKUP.sub(r"\g<0>\\", " ".join(words))


def _code_span(line: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    padding = " " if "`" in line else ""
    return f"{fence}{padding}{line}{padding}{fence}"
