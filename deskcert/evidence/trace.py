"""Reads a line of trace.jsonl, whichever release wrote it."""

import json
import re

import msgspec
from msgspec.structs import replace

from deskcert.model.action_results import StepOutcome
from deskcert.model.events import Event, Execute, PolicyAllowed, PolicyDenied
from deskcert.model.facts import Control

_TARGET = re.compile(r'(?P<role>the page|[^\s"]+)(?: "(?P<name>.*)")?$', re.DOTALL)


def read_event(line: bytes | str) -> Event:
    """Raises ValueError if it is no line of a trace."""
    try:
        # The standard reader, since a page's text may hold half of a surrogate pair.
        return _migrated(msgspec.convert(json.loads(line), Event))
    except (msgspec.ValidationError, RecursionError) as error:
        raise ValueError(error) from None


def _migrated(event: Event) -> Event:
    """Release 1.0.0 had an action's outcome and its target only in sentences."""
    if isinstance(event, Execute) and not event.outcome:
        return replace(event, outcome=msgspec.convert(event.result.partition(":")[0], StepOutcome))
    if isinstance(event, PolicyAllowed | PolicyDenied) and event.layer == "element" and not event.target:
        found = _TARGET.search(event.attempted.partition(' in answer to "')[0])
        return replace(event, target=Control(found["role"], found["name"] or "")) if found else event
    return event
