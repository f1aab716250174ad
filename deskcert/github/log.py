"""Workflow commands: lines in a step's log that the runner obeys."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from deskcert.reports.escaping import plain

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})
_ANNOTATION_LIMIT = 4096


def annotate(level: str, message: str, *, title: str = "DeskCert", file: str = "", line: int = 1) -> None:
    place = {"file": file, "line": str(line)} if file else {}
    properties = ",".join(
        f"{name}={value.translate(_IN_PROPERTY)}" for name, value in {**place, "title": plain(title)}.items()
    )
    text = plain(message)[:_ANNOTATION_LIMIT]
    print(f"::{level} {properties}::{text.translate(_IN_MESSAGE)}", flush=True)


def warn(message: str) -> None:
    annotate("warning", message)


def say(message: str) -> None:
    print(plain(message), flush=True)


def mask(secret: str) -> None:
    print(f"::add-mask::{secret.translate(_IN_MESSAGE)}", flush=True)


@contextmanager
def commands_stopped() -> Iterator[None]:
    """Whatever an agent, an app or pip prints meanwhile is only text to the runner."""
    token = secrets.token_hex(16)
    print(f"::stop-commands::{token}", flush=True)
    try:
        yield
    finally:
        # The last thing printed may have left its line open.
        print(f"\n::{token}::", flush=True)
