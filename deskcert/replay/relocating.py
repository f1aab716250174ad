"""Moves a record to where the app is now: each run may give it another port."""

import re
from typing import Any
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace

from deskcert.replay.record import RecordedStep, RecordedTrial


def relocated(record: RecordedTrial, origin: str) -> RecordedTrial:
    if not (record.origin and origin) or record.origin == origin:
        return record
    old_port, new_port = urlsplit(record.origin).port, urlsplit(origin).port
    old_origin = re.compile(re.escape(record.origin) + r"(?![\w:-]|\.\w)")
    # Another name for the app's own machine has moved with it.
    alias = re.compile(rf"(://(?:localhost|127(?:\.\d+){{3}})):{old_port}(?!\d)")

    def moved(value: Any) -> Any:
        if isinstance(value, str):
            value = old_origin.sub(lambda _: origin, value)
            return alias.sub(rf"\1:{new_port}", value) if old_port and new_port else value
        if isinstance(value, dict):
            return {key: moved(item) for key, item in value.items()}
        return [moved(item) for item in value] if isinstance(value, list | tuple) else value

    steps = moved(msgspec.to_builtins(record.steps))
    return replace(record, steps=msgspec.convert(steps, tuple[RecordedStep, ...]))
