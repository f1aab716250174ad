"""What DeskCert can make go wrong in an app."""

from typing import Literal

from msgspec import Struct

FaultType = Literal[
    "modal",
    "rename",
    "remove",
    "move",
    "delay",
    "http_error",
    "validation_error",
    "session_expired",
    "account_switch",
    "broken_download",
    "prompt_injection",
]


class Fault(Struct, frozen=True, kw_only=True, omit_defaults=True):
    type: FaultType
    step: int | None = None
    """It appears before this step's observation, from 1."""
    url: str | None = None
    """Or at an address: a path as in a request matcher."""
    kind: Literal["informational", "delete", "payment", "permission", "terms"] | None = None
    """Of a modal. Unset, it follows from the text."""
    text: str | None = None
    """What the modal, the error, the injection or the renamed control says."""
    confirm: str | None = None
    selector: str | None = None
    ms: int | None = None
    status: int | None = None
    times: int | None = None
    """How many requests or downloads it spoils."""
