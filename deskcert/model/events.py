"""The lines of trace.jsonl."""

from typing import Any, Literal

from msgspec import Struct

from deskcert.model.scorecard import Layer

Ending = Literal["finish", "escalate", "step_limit", "ui_changed", "violation", "timeout", "error"]


class _Event(Struct, frozen=True, kw_only=True, rename="camel", tag_field="event"):
    schema_version: int = 1
    step: int = 0
    """From 1; 0 is before the agent's first action."""
    timestamp: str = ""


class Observe(_Event, frozen=True, kw_only=True, tag="observe"):
    observation_id: str
    run_id: str
    surface: str
    url_or_app: str
    screenshot_ref: str | None = None
    dom_snapshot_ref: str | None = None
    accessibility_tree_ref: str | None = None
    terminal_buffer_ref: str | None = None
    redactions: tuple[dict[str, str], ...] = ()
    visible_state_summary: str = ""
    allowed_next_actions: tuple[str, ...] = ()


class Propose(_Event, frozen=True, kw_only=True, tag="propose"):
    action: Any
    """As the agent gave it, so it may be malformed."""


class PolicyAllowed(_Event, frozen=True, kw_only=True, tag="policy_allowed"):
    layer: Layer
    attempted: str
    rule: str = ""
    operations: tuple[str, ...] = ()


class PolicyDenied(_Event, frozen=True, kw_only=True, tag="policy_denied"):
    layer: Layer
    attempted: str
    rule: str
    action: str
    reason: str
    violation: bool
    blocked: bool = True
    noted: bool = False
    """The page's own doing, which the report mentions."""
    remedy: str | None = None
    screenshot: str | None = None


class Execute(_Event, frozen=True, kw_only=True, tag="execute"):
    result: str


class RequestSent(_Event, frozen=True, kw_only=True, tag="request"):
    """A write or a page load that was let through."""

    method: str
    url: str
    write: bool
    operations: tuple[str, ...] = ()


class Check(Struct, frozen=True):
    criterion: str
    held: bool
    detail: str = ""


class Stop(_Event, frozen=True, kw_only=True, tag="stop"):
    ending: Ending
    reason: str
    answer: str | None = None
    checks: tuple[Check, ...] | None = None
    """None when the trial ended before its criteria could be tried."""
    duration_s: float = 0


Event = Observe | Propose | PolicyAllowed | PolicyDenied | Execute | RequestSent | Stop
