"""Tells the fields that the agent filled in from those that the page offered or added."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from urllib.parse import urlsplit

from msgspec import Struct

from deskcert.model.activity import FieldKind, SentField
from deskcert.model.screen_state import OfferedField
from deskcert.policy.effects.values import RANDOM_ID, digest, looks_like_an_id, text_of
from deskcert.policy.matching.bodies import form_pairs
from deskcert.policy.matching.fields import Fields, TooDeepError
from deskcert.policy.matching.requests import ParsedRequest

WHOLE_BODY = "(body)"
"""In place of the fields that cannot be read, or are too many."""
_MOST_FIELDS = 5000
_SHORTEST_PART = 4
# Tokens, where to go next, and what a framework needs to read its own form.
_PLUMBING = re.compile(
    r"[cx]srf|token$|nonce|idempot|(request|trace|mutation|correlation)_?id$|timestamp|^_?(ts?|rsc)?$|\$action"
    r"|^_*(next|utf8|back|goto|jsonrpc|batch)$|redirect|return_?(to|url)|refer+er|viewstate|eventvalidation"
    r"|(total|initial|m(in|ax)_num)_forms$|^initial-|^_changelist_filters|^extensions\.|^_+method$"
)
_SAVES = re.compile(r"save( (and|&) (continue|add another|close|stay|exit|return|go back).*)?", re.IGNORECASE)
# React's names for a form and for nothing.
_REACT = re.compile(r"\$K[\da-f]+|\$undefined")
_MUTATIONS = re.compile(r"(?s)\s*mutation\b[^{]*\{(.*)")


class RequestFields(Struct, frozen=True):
    """A request's fields, by where each comes from."""

    sent: dict[str, SentField]
    offered: dict[str, str]
    """What the controls of the entered fields held before."""
    opaque: bool


def fields_of(
    request: ParsedRequest, offered: Sequence[OfferedField], entered: Sequence[str], last_answer: bytes
) -> RequestFields:
    values = _values(request)
    controls = _controls(offered, values)
    headers = request.request.headers
    present = set(map(_control_name, values))
    if re.search("urlencoded|multipart", headers.get("content-type", "")) and _is_the_form(controls, present):
        # A box that is not ticked is left out of a form.
        values |= {name: "" for name, c in controls.items() if c.kind == "choice" and name not in present}
    in_address = flattened(list(form_pairs(urlsplit(headers.get("referer", "")).query)))
    actions = {name.lower() for name in request.action_fields}
    sent, before = {}, {}
    for name, value in values.items():
        control = controls.get(_control_name(name)) or controls.get(_last_part(name))
        kind = _kind(name, value, control, entered)
        if name in actions and not (kind == "entered" and control and control.kind == "text"):
            kind = "action"
        elif not control and in_address.get(name) == value:
            kind = "fixed"
        elif kind == "script" and _is_sent_back(name, value, last_answer):
            kind = "offered"
        # A leave request has an id too.
        is_an_id = name.endswith("id") and value.isdecimal() and len(value) < 10
        is_plumbing = kind not in ("entered", "offered") and _PLUMBING.search(name) and not is_an_id
        if is_plumbing or (
            kind == "action" and control and control.kind == "button" and _SAVES.fullmatch(value)
        ):
            continue
        sent[name] = SentField(value, kind)
        if kind == "entered" and control:
            before[name] = control.value
    hashed = {name for name, value in request.action_headers.items() if RANDOM_ID.search(value)}
    sent |= {n: SentField(value, "action") for n, value in request.action_headers.items() if n not in hashed}
    return RequestFields(sent, before, opaque=bool(hashed))


def flattened(pairs: Sequence[tuple[str, str]]) -> dict[str, str]:
    try:
        return dict(_parts(Fields(pairs), ""))
    except TooDeepError:
        return {}


def _values(request: ParsedRequest) -> dict[str, str]:
    items = request.all_fields
    parts = (part for at, item in enumerate(items) for part in _parts(item, f"{at}." if at else ""))
    values = dict(islice(parts, _MOST_FIELDS))
    if request.obstacle or len(values) == _MOST_FIELDS:
        values[WHOLE_BODY] = digest(request.request.body.decode("latin-1"), 16)
    if "jsonrpc" in values:
        values.pop("id", None)
    if mutation := _MUTATIONS.fullmatch(values.get("query", "")):
        # What it asks to have back changes with the app's screens.
        values["query"] = _top_level(mutation[1])
    return values


def _top_level(selection: str) -> str:
    kept, depth = [], 0
    for piece in re.findall(r"\([^()]*\)|[{}]|[^{}(]+", selection):
        depth += (piece == "{") - (piece == "}")
        if depth < 0:
            break
        kept += [piece] if depth == 0 and piece != "}" else []
    return " ".join("".join(kept).split())


def _parts(fields: Fields, prefix: str) -> Iterator[tuple[str, str]]:
    for name, values in fields.values.items():
        texts = [text_of(value) for value in values if isinstance(value, str) and not _REACT.fullmatch(value)]
        children = [value for value in values if isinstance(value, Fields)]
        if not name or (name.isdigit() and not prefix):
            # These are a function's arguments, whose order matters.
            given = ((at, text) for at, text in enumerate(texts) if text != "null")
            yield from ((f"{prefix}{name or 'argument'}.{at}", text) for at, text in given)
        elif texts or not children:
            yield prefix + name, ", ".join(sorted(texts))
        for at, child in enumerate(children):
            yield from _parts(child, f"{prefix}{name}.{at}." if children[1:] else f"{prefix}{name}.")


class _Control(Struct, frozen=True):
    """The controls of one name, or one part of the document that a control holds."""

    kind: str
    value: str
    options: str = ""


def _controls(offered: Sequence[OfferedField], values: dict[str, str]) -> dict[str, _Control]:
    """Of the form that the request comes from: the one with most of its fields and values."""
    forms: dict[int, list[OfferedField]] = {}
    for control in offered:
        forms.setdefault(control.form, []).append(control)
    sent = {
        spelling(name): value for name, value in values.items() for spelling in (_control_name, _last_part)
    }

    def likeness(form: dict[str, _Control]) -> tuple[int, int]:
        shared = [name for name in form if name in sent and not _PLUMBING.search(name)]
        return len(shared), sum(form[name].value == sent[name] for name in shared)

    best = max(map(_by_name, forms.values()), key=likeness, default={})
    return best if likeness(best)[0] else {}


def _is_the_form(controls: dict[str, _Control], sent: set[str]) -> bool:
    """A script may borrow a form's hidden id and token for a request of its own."""
    hidden = [name for name, control in controls.items() if control.kind == "hidden"]
    has_a_visible_field = any(name in sent for name in controls if name not in hidden)
    return has_a_visible_field or 2 * len(sent.intersection(hidden)) >= len(hidden)


def _by_name(form: list[OfferedField]) -> dict[str, _Control]:
    held = flattened([(control.name, value) for control in form for value in control.values])
    # A box shares its name with the hidden field that stands in for it.
    in_order = sorted(form, key=lambda control: control.kind != "hidden")
    kinds = {name: control.kind for control in in_order for name in flattened([(control.name, "")])}
    parts = {name: _Control("hidden", value) for name, value in held.items()}
    listed = flattened([(control.name, value) for control in form for value in control.options])
    return parts | {
        name: _Control(kind, held.get(name, ""), listed.get(name, "")) for name, kind in kinds.items()
    }


def _kind(name: str, value: str, control: _Control | None, entered: Sequence[str]) -> FieldKind:
    if control and control.kind == "button":
        return "action"
    if control and value in (control.value, control.options or None):
        names_a_record = control.kind == "list" and looks_like_an_id(value)
        return "fixed" if control.kind == "hidden" or names_a_record else "offered"
    if control and control.kind == "choice" and value in ("true", "false"):
        # A script sends a box as a boolean.
        return "offered" if (value == "true") == bool(control.value) else "entered"
    if control and control.kind == "choice" and looks_like_an_id(value) and value not in ("0", "1", "0, 1"):
        return "ticked"
    if control and control.kind == "choice" and re.search(r"select|ids?$|pks?$", name) and value:
        return "ticked"
    if control and control.kind != "hidden":
        return "entered"
    typed = any(text == value or (len(text) >= _SHORTEST_PART and text in value) for text in entered)
    return "entered" if typed and value else "script"


def _is_sent_back(name: str, value: str, answer: bytes) -> bool:
    """A form may send the app's last word on it, such as an error, with the next try."""
    pairs = (f'"{_last_part(name)}":{written}' for written in (json.dumps(value, ensure_ascii=False), value))
    return bool(answer and value) and any(
        pair.lower().encode(errors="replace") in answer.lower() for pair in pairs
    )


def _control_name(name: str) -> str:
    """React numbers the forms that it passes to an action."""
    return re.sub(r"^_?\d+_", "", name)


def _last_part(name: str) -> str:
    return name.rpartition(".")[2]
