"""A value from a suite file that knows where it is written."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple


class Place(NamedTuple):
    """A position in a suite's file."""

    file: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(slots=True)
class Entry:
    """A value of a suite's file, with its place.

    Look-ups tolerate a value of the wrong shape, so that checks can go on after the schema has failed.
    """

    value: "dict[str, Entry] | list[Entry] | str | float | bool | None"
    place: Place
    key: str = ""
    """The nearest key above the value."""
    key_place: Place | None = None
    written: str = ""
    """A scalar before variables are put in. Messages quote this, since a variable may hold a secret."""
    bare: bool = False
    """A scalar without quotes."""
    cut: str = ""
    """A word such as `#save` after a bare scalar, which YAML took for a comment."""
    unknown: bool = False
    """A scalar that cannot be judged, because a variable has no value or a problem is already reported."""
    escaped: frozenset[str] = frozenset()
    """The characters of a scalar that the file spells only as escapes, and so cannot hold by accident."""

    def __getitem__(self, key: str) -> "Entry":
        return self.fields.get(key) or Entry(None, self.place, key)

    def __contains__(self, key: str) -> bool:
        return key in self.fields

    def __iter__(self) -> Iterator["Entry"]:
        return iter(self.value if isinstance(self.value, list) else ())

    @property
    def fields(self) -> dict[str, "Entry"]:
        return self.value if isinstance(self.value, dict) else {}

    @property
    def text(self) -> str | None:
        return self.value if isinstance(self.value, str) and not self.unknown else None

    def scalars(self) -> Iterator["Entry"]:
        if not isinstance(self.value, dict | list):
            yield self
        for child in (*self.fields.values(), *self):
            yield from child.scalars()

    def holds(self, other: "Entry") -> bool:
        return self is other or any(child.holds(other) for child in (*self.fields.values(), *self))

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: child.plain() for key, child in self.value.items()}
        if isinstance(self.value, list):
            return [child.plain() for child in self.value]
        return self.value
