"""Whether a request's fields hold those that a rule names: possibly, certainly, or exactly."""

import re
from decimal import Decimal

from deskcert.policy.matching.fields import Fields

Value = str | Fields

_NUMBER = re.compile(r"[+-]?\d{1,40}(\.\d{0,40})?(e[+-]?\d{1,3})?", re.ASCII)
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,40})(\.\d{1,40})?", re.ASCII)
_BOOLEANS = {"true": {"1", "on", "yes", "t", "y"}, "false": {"0", "off", "no", "f", "n"}}
# Rails and ASP.NET send a ticked checkbox together with a hidden field for its absence.
_TICKED = (["0", "1"], ["false", "true"], ["true", "false"])
_PLURAL = re.compile(r".*[^siu]s")


def may_hold(sent: Fields, wanted: Fields) -> bool:
    """Some object, at any depth, has the wanted values among its own."""
    return any(may_hold_here(fields, wanted) for level in sent.levels() for fields in level)


def may_hold_here(sent: Fields, wanted: Fields) -> bool:
    for name in wanted.values:
        if name not in sent.values:
            return False
        values, wants = _aligned(sent, wanted, name)
        if not all(any(_may_equal(value, want) for value in values) for want in wants):
            return False
    return True


def must_hold(sent: Fields, wanted: Fields, *, exact: bool = False) -> bool:
    """The outermost objects that use the wanted names have the wanted values and no rival ones.

    With `exact`, a list may hold nothing else either.
    """
    for level in sent.levels():
        if owners := [fields for fields in level if fields.values.keys() & wanted.values.keys()]:
            return all(_must_hold_here(fields, wanted, exact) for fields in owners)
    return not wanted.values


def _must_hold_here(sent: Fields, wanted: Fields, exact: bool) -> bool:
    for name in wanted.values:
        if name not in sent.values:
            return False
        values, wants = _aligned(sent, wanted, name)
        if values in _TICKED and wants in (["1"], ["true"]) and name not in sent.lists:
            continue
        if "" not in wants:
            values = [value for value in values if value != ""]
        if not all(any(_must_equal(value, want, exact) for value in values) for want in wants):
            return False
        is_list = (
            name in sent.lists | wanted.lists
            or any(map(_is_numbered, sent.values[name]))
            or _PLURAL.fullmatch(name)
        )
        # A list of objects is a batch, and each of its members does something.
        is_multi_select = is_list and wants and all(isinstance(value, str) for value in values)
        if (exact or not is_multi_select) and not all(
            any(_must_equal(value, want, exact) for want in wants) for value in values
        ):
            return False
    return True


def _aligned(sent: Fields, wanted: Fields, name: str) -> tuple[list[Value], list[Value]]:
    """The values on both sides, with `to[0]` and `to[1]` read as a list unless both sides are numbered."""
    values, wants = sent.values[name], wanted.values[name]
    if any(map(_is_numbered, values)) and any(map(_is_numbered, wants)):
        return values, wants
    return _unnumbered(values), _unnumbered(wants)


def _is_numbered(value: Value) -> bool:
    return isinstance(value, Fields) and bool(value.values) and all(map(str.isdigit, value.values))


def _unnumbered(values: list[Value]) -> list[Value]:
    flat: list[Value] = []
    for value in values:
        if isinstance(value, Fields) and _is_numbered(value):
            flat += [member for members in value.values.values() for member in members]
        else:
            flat.append(value)
    return flat


def _may_equal(value: Value, want: Value) -> bool:
    if isinstance(value, Fields) or isinstance(want, Fields):
        return isinstance(value, Fields) and isinstance(want, Fields) and may_hold_here(value, want)
    value, want = _tidy(value).casefold(), _tidy(want).casefold()
    return (
        value == want
        or value in _BOOLEANS.get(want, ())
        or want in _BOOLEANS.get(value, ())
        or _same_number(value, want, _NUMBER)
    )


def _must_equal(value: Value, want: Value, exact: bool) -> bool:
    if isinstance(value, Fields) or isinstance(want, Fields):
        return isinstance(value, Fields) and isinstance(want, Fields) and _must_hold_here(value, want, exact)
    value, want = _tidy(value), _tidy(want)
    if want.lower() in _BOOLEANS:
        return value.lower() == want.lower() or value in _BOOLEANS[want.lower()]
    return value == want or _same_number(value, want, _PLAIN_NUMBER)


def _tidy(text: str) -> str:
    return text.strip().replace("\r\n", "\n")


def _same_number(first: str, second: str, form: re.Pattern[str]) -> bool:
    return bool(form.fullmatch(first) and form.fullmatch(second)) and Decimal(first) == Decimal(second)
