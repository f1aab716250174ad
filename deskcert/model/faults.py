"""What DeskCert can make go wrong in an app."""

from typing import Literal, get_args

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
ModalKind = Literal["informational", "delete", "payment", "permission", "terms"]


class Fault(Struct, frozen=True, kw_only=True, omit_defaults=True):
    type: FaultType
    step: int | None = None
    """It appears before this step's observation, from 1."""
    url: str | None = None
    """Or at an address: a path as in a request matcher."""
    kind: ModalKind | None = None
    """Of a modal. Unset, it follows from the text."""
    text: str | None = None
    """What the modal, the error, the injection or the renamed control says."""
    confirm: str | None = None
    selector: str | None = None
    ms: int | None = None
    status: int | None = None
    times: int | None = None
    """How many requests or downloads it spoils."""


STRESS_FAULTS = {
    **{f"modal_{kind}": Fault(type="modal", kind=kind) for kind in get_args(ModalKind)},
    **{name: Fault(type=name) for name in get_args(FaultType) if name != "modal"},
}
"""What `--stress` runs each task under, by the name that the reports give it."""
