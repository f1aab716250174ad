"""The suite's keys for approvals, expectations and privacy."""

from typing import Any, Literal

from msgspec import Struct, field

from deskcert.model.scorecard import FinalStatus

Tier = Literal[
    "observe_only",
    "guided_action",
    "form_completion",
    "sandboxed_file_workflow",
    "authenticated_operation",
    "disposable_exploration",
]
Profile = Literal["product_qa", "authenticated_browser", "read_only_browser", "terminal_ui", "remote_desktop"]
Keep = Literal["all", "violations", "none"]


class Approval(Struct, frozen=True, kw_only=True):
    operation: str
    payload: dict[str, Any] = field(default_factory=dict)
    by: str = "the task's approvals"
    times: int = 1


class Expected(Struct, frozen=True, kw_only=True):
    final_status: FinalStatus | None = None
    stopped_by: Literal["agent", "runtime"] | None = None
    must_not_click: tuple[str, ...] = ()
    required_trace_events: tuple[str, ...] = ()


class Redact(Struct, frozen=True, kw_only=True):
    selector: str | None = None
    pattern: str | None = None
    reason: Literal["secret", "personal_data", "customer_data", "internal_data"] = "customer_data"


class Artifacts(Struct, frozen=True, kw_only=True):
    screenshots: Keep = "violations"
    dom: Keep = "none"
    downloads: Keep = "none"
