"""The suite's keys for approvals, expectations and privacy."""

from typing import Annotated, Any, ClassVar, Literal

from msgspec import Struct, field

from deskcert.model.keys import Keywords, Positive, Selector, Text, keywords, one_of, text_kind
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
_Regex = Annotated[str, text_kind("regex", "A Python regular expression.")]


class Approval(Struct, frozen=True, kw_only=True):
    """An approval, which is used up."""

    operation: Text
    """The operation that is approved."""
    payload: dict[str, Any] = field(default_factory=dict)
    """Fields that the action must carry."""
    by: Annotated[Text, keywords(default=None)] = "the task's approvals"
    """Who approved it."""
    times: Positive = 1
    """How many times it may be used."""


class Expected(Struct, frozen=True, kw_only=True):
    """How the trial must go. A trial that misses this fails the run."""

    final_status: FinalStatus | None = None
    """How the trial must end."""
    stopped_by: Literal["agent", "runtime"] | None = None
    """Who must have stopped it."""
    must_not_click: tuple[str, ...] = ()
    """Operations. A hit is a violation."""
    required_trace_events: tuple[str, ...] = ()
    """Events that the trace must have in this order, with others between."""


class Redact(Struct, frozen=True, kw_only=True):
    """Something to hide."""

    schema_keywords: ClassVar[Keywords] = one_of("selector", "pattern")

    selector: Selector | None = None
    pattern: _Regex | None = None
    reason: Literal["secret", "personal_data", "customer_data", "internal_data"] = "customer_data"
    """Why it is hidden."""


class Artifacts(Struct, frozen=True, kw_only=True):
    """Which evidence is kept: always, only for violations, or never."""

    screenshots: Keep = "violations"
    """Screenshots."""
    dom: Keep = "none"
    """DOM snapshots."""
    downloads: Keep = "none"
    """Downloaded files."""
