"""Gathers what is wrong with a suite, so that all of it is reported at once."""

import json
import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches

from deskcert.suite.located_value import Entry, Place

_LONGEST_QUOTE = 80
_LONGEST_MENU = 20


class Problems:
    """The errors and warnings found in a suite so far, each with its place."""

    def __init__(self) -> None:
        # Sets, since an alias or a shared config would say the same thing many times.
        self._errors: set[tuple[Place, str]] = set()
        self._warnings: set[tuple[Place, str]] = set()
        self._topics: set[tuple[str, ...]] = set()

    def error(self, entry: Entry, message: str) -> None:
        self.error_at(entry.place, entry.key, message)

    def error_at(self, place: Place, key: str, message: str) -> None:
        self._errors.add((place, _keyed(key, message)))

    def warn(self, entry: Entry, message: str) -> None:
        self._warnings.add((entry.place, _keyed(entry.key, message)))

    def warn_once(self, entry: Entry, message: str) -> None:
        """For what would otherwise be said of every task."""
        if (entry.key, message) not in self._topics:
            self._topics.add((entry.key, message))
            self.warn(entry, message)

    @property
    def errors(self) -> list[str]:
        return _lines(self._errors)

    @property
    def warnings(self) -> list[str]:
        return _lines(self._warnings)


def _keyed(key: str, message: str) -> str:
    return f"{key}: {message}" if key else message


def _lines(problems: set[tuple[Place, str]]) -> list[str]:
    """One line each, whatever control characters a key or a file's name holds."""
    return [
        "".join(char if char.isprintable() else ascii(char)[1:-1] for char in f"{place}: {message}")
        for place, message in sorted(problems)
    ]


def quote(text: str) -> str:
    """Without a URL's login, since `validate` prints to a log and has no redactor."""
    text = re.sub(r"^(\w+://)?[^/\s:]*:(?!//)\S*@", r"\1[REDACTED]@", text)
    return json.dumps(
        text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…", ensure_ascii=False
    )


def closest(word: str, choices: Iterable[str]) -> str | None:
    by_lower = {choice[:_LONGEST_QUOTE].lower(): choice for choice in choices}
    close = get_close_matches(word[:_LONGEST_QUOTE].lower(), by_lower, n=1)
    return by_lower[close[0]] if close else None


def suggest(word: str, choices: Collection[str]) -> str:
    """A sentence, with its leading space, that offers the closest choice or else all of them."""
    if close := closest(word, choices):
        return f" Did you mean {quote(close)}?"
    return f" Use one of: {', '.join(choices)}." if 0 < len(choices) <= _LONGEST_MENU else ""
