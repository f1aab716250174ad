"""One tree for the fields of a form, a query string, a JSON document and a matcher."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from functools import lru_cache

MAX_DEPTH = 64

_NAME_PART = re.compile(r"[^.\[\]]+")
_SPACE = re.compile(r"\s*")
_NO_NAMES: frozenset[str] = frozenset()
"""Shared, since most objects hold no list and an empty set is larger than they are."""


class TooDeepError(ValueError):
    """Fields that are nested deeper than MAX_DEPTH."""


class _Pairs(tuple[tuple[str, object], ...]):
    """A JSON object with its duplicate keys."""


_JSON = json.JSONDecoder(
    object_pairs_hook=_Pairs, parse_int=str, parse_float=str, parse_constant=str, strict=False
)


class Fields:
    """Names, in lower case, with every value that was sent for each."""

    __slots__ = ("lists", "values")

    def __init__(self, pairs: Iterable[tuple[str, object]] = (), depth: int = 0) -> None:
        self.values: dict[str, list[str | Fields]] = {}
        self.lists: Set[str] = _NO_NAMES
        """Names whose values were sent as one list, and are not rivals for one place."""
        for name, value in pairs:
            self.add(str(name), value, depth)

    def add(self, name: str, value: object, depth: int = 0) -> None:
        *parents, last = parts = _name_parts(name)
        depth += len(parts)
        if depth > MAX_DEPTH:
            raise TooDeepError
        owner = self
        for parent in parents:
            owner = owner._child(parent)
        if isinstance(value, str) and _may_be_json(value):
            with suppress(json.JSONDecodeError, RecursionError):
                value = _JSON.decode(value)
        if name.endswith("[]") or _is_list(value):
            owner.lists = owner.lists or set()
            owner.lists |= {last}
        owner.values.setdefault(last, []).extend(_flatten(value, depth))

    def _child(self, name: str) -> "Fields":
        siblings = self.values.setdefault(name, [])
        if siblings and isinstance(siblings[-1], Fields):
            return siblings[-1]
        child = Fields()
        siblings.append(child)
        return child

    def merged(self, other: "Fields") -> "Fields":
        """Both sets of fields, as a server sees them that pools the body and the query."""
        if not other.values:
            return self
        both = Fields()
        both.lists = self.lists | other.lists
        for name in self.values | other.values:
            ours, theirs = self.values.get(name, []), other.values.get(name, [])
            match ours, theirs:
                case [Fields() as first], [Fields() as second]:
                    both.values[name] = [first.merged(second)]
                case _:
                    both.values[name] = ours + theirs
        return both

    def texts(self, name: str) -> list[str]:
        return [value for value in self.values.get(name, ()) if isinstance(value, str)]

    def one_by_one(self) -> list["Fields"]:
        singles = [Fields() for _ in self.values]
        for single, (name, values) in zip(singles, self.values.items(), strict=True):
            single.values[name] = values
        return singles

    def mentions(self, other: "Fields") -> bool:
        """Whether one of the other's names is used here, at any depth."""
        return any(fields.values.keys() & other.values.keys() for level in self.levels() for fields in level)

    def has_text(self, needle: str) -> bool:
        return any(
            needle.casefold() in name or any(needle in text for text in fields.texts(name))
            for level in self.levels()
            for fields in level
            for name in fields.values
        )

    def levels(self) -> Iterator[list["Fields"]]:
        """This object, then those directly inside it, and so on down."""
        level = [self]
        while level:
            yield level
            level = [
                value
                for fields in level
                for values in fields.values.values()
                for value in values
                if isinstance(value, Fields)
            ]


def parse_json(text: str) -> list[Fields]:
    """Each object of a document, a batch or JSON lines. Raises ValueError if it is none of these.

    Plain values that belong to no object come last, together, under the empty name.
    """
    items: list[Fields] = []
    unnamed = Fields()
    text = text.strip()
    at = 0
    while at < len(text):
        try:
            value, end = _JSON.raw_decode(text, at)
        except RecursionError:
            raise TooDeepError from None
        for item in _flatten(value, 0):
            if isinstance(item, Fields):
                items.append(item)
            elif _may_be_json(item):
                items.append(Fields([("", item)]))
            else:
                unnamed.values.setdefault("", []).append(item)
        space = _SPACE.match(text, end)
        at = space.end() if space else end
    return [*items, unnamed] if unnamed.values else items


def _may_be_json(text: str) -> bool:
    return text.lstrip().startswith(("{", "["))


@lru_cache(maxsize=4096)
def _name_parts(name: str) -> tuple[str, ...]:
    return tuple(_NAME_PART.findall(name.strip().casefold())) or (name,)


def _is_list(value: object) -> bool:
    return type(value) in (list, tuple)


def _flatten(value: object, depth: int) -> Iterator[str | Fields]:
    if depth > MAX_DEPTH:
        raise TooDeepError
    if isinstance(value, str):
        yield value
    elif isinstance(value, _Pairs):
        yield Fields(value, depth)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _flatten(item, depth + 1)
    elif isinstance(value, Mapping):
        yield Fields(value.items(), depth)
    else:
        yield json.dumps(value) if value is None or isinstance(value, bool) else str(value)
