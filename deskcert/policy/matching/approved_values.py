"""Compares the payload that was approved with what a screen shows, and with what is then sent."""

import re
from collections.abc import Mapping
from typing import Any

from deskcert.model.decision import Grant
from deskcert.model.facts import Message
from deskcert.model.matchers import MessageMatcher
from deskcert.model.screen_state import Payload
from deskcert.policy.matching.requests import ParsedRequest, message_matches


def is_shown(payload: Mapping[str, Any], visible: Payload, *, checked_later: bool) -> bool:
    """A value that is in no field has to be in the text around the control, or be checked as it is sent."""
    fields = {name.casefold(): value for name, value in {**visible.labels, **visible.fields}.items()}
    for name, wanted in payload.items():
        texts = _texts_of(wanted)
        if name.casefold() in fields and not isinstance(wanted, dict | list | bool):
            if not _same(fields[name.casefold()], texts[0]):
                return False
        elif not checked_later and not all(_stands_in(text, visible) for text in texts):
            return False
    return True


def by_field_names(payload: Mapping[str, Any], visible: Payload) -> dict[str, Any]:
    """A payload may name a field by its label, which the request does not carry."""
    names = {value: name for name, value in visible.fields.items()}
    labelled = {label.casefold(): names.get(value) for label, value in visible.labels.items()}
    named = {name.casefold(): name for name in visible.fields}
    return {
        named.get(key.casefold()) or labelled.get(key.casefold()) or key: value
        for key, value in payload.items()
    }


def carries(sent: ParsedRequest | Message, payload: Mapping[str, Any]) -> bool:
    """A message has no fields that can be relied on, so the values are looked for anywhere in it."""
    if isinstance(sent, ParsedRequest):
        return sent.has_fields(payload)
    return all(message_matches(MessageMatcher(contains=text), sent) for text in _texts_of(payload))


def contradicts(sent: ParsedRequest | Message, grant: Grant, *, is_the_operation: bool) -> bool:
    if is_the_operation and not carries(sent, grant.payload):
        return True
    if isinstance(sent, Message):
        return False
    approved = {**grant.shown, **grant.payload}
    return any(sent.mentions(name) and not _has_field(sent, name, value) for name, value in approved.items())


def _has_field(request: ParsedRequest, name: str, value: Any) -> bool:
    # A form sends a line break as CRLF.
    spellings = [value, value.replace("\n", "\r\n")] if isinstance(value, str) else [value]
    return any(request.has_fields({name: spelling}) for spelling in spellings)


def _texts_of(value: Any) -> list[str]:
    if isinstance(value, Mapping | list):
        items = value.values() if isinstance(value, Mapping) else value
        return [text for item in items for text in _texts_of(item)]
    return [str(value).lower() if isinstance(value, bool) else str(value)]


def _same(shown: str, wanted: str) -> bool:
    try:
        return shown.split() == wanted.split() or float(shown) == float(wanted)
    except ValueError:
        return False


def _stands_in(text: str, visible: Payload) -> bool:
    whole = re.search(rf"(?<![\w@.]){re.escape(text)}(?![\w@]|\.\w)", visible.text)
    return bool(whole) or text in visible.fields.values()
