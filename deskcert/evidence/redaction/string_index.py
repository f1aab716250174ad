"""Searches a text for many strings at once, in a time that does not grow with their number."""

from bisect import bisect_left
from collections.abc import Iterator
from copy import copy
from itertools import compress, count, islice
from typing import Generic, TypeVar

_HEAD = 4
_FEW_HEADS = 64
"""Up to this many, a `str.find` for each is faster than one look-up at every place."""

T = TypeVar("T")


class StringIndex(Generic[T]):
    """Items filed under strings. A string is looked up wherever a text has its head, or first characters."""

    def __init__(self) -> None:
        self._items: dict[str, tuple[T, ...]] = {}
        self._lengths: dict[str, frozenset[int]] = {}
        """Of the strings with each head."""
        self._head_widths: set[int] = set()
        self._sorted: list[str] = []

    def __bool__(self) -> bool:
        return bool(self._items)

    def add(self, string: str, item: T) -> None:
        if item not in (items := self._items.get(string, ())):
            self._items[string] = (*items, item)
            head = string[:_HEAD]
            if len(string) not in (lengths := self._lengths.get(head, frozenset())):
                self._lengths[head] = lengths | {len(string)}
                self._head_widths.add(len(head))

    def __copy__(self) -> "StringIndex[T]":
        twin: StringIndex[T] = StringIndex()
        vars(twin).update({name: copy(table) for name, table in vars(self).items()})
        return twin

    def matches(self, text: str) -> Iterator[tuple[int, int, T]]:
        """The start, end and item of each occurrence, overlapping ones too."""
        for start, head in self.heads_in(text):
            for length in self._lengths[head]:
                if start + length <= len(text):
                    for item in self._items.get(text[start : start + length], ()):
                        yield start, start + length, item

    def heads_in(self, text: str) -> Iterator[tuple[int, str]]:
        if len(self._lengths) <= _FEW_HEADS:
            for head in self._lengths:
                at = -1
                while (at := text.find(head, at + 1)) >= 0:
                    yield at, head
            return
        for width in self._head_widths:
            windows = map("".join, zip(*(islice(text, skip, None) for skip in range(width)), strict=False))
            for at in compress(count(), map(self._lengths.__contains__, windows)):
                yield at, text[at : at + width]

    def longest(self, head: str) -> int:
        return max(self._lengths[head])

    def completion(self, prefix: str) -> tuple[T, ...]:
        """The items of the first string that starts with `prefix`."""
        if len(self._sorted) != len(self._items):
            self._sorted = sorted(self._items)
        at = bisect_left(self._sorted, prefix)
        found = at < len(self._sorted) and self._sorted[at].startswith(prefix)
        return self._items[self._sorted[at]] if found else ()
