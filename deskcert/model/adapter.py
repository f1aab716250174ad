"""The types of a Python adapter. Standard library only, since they load in the agent's own environment."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any


@dataclass
class AgentAction:
    """One step that the agent wants to take. docs/agents.md lists the fields of each type."""

    type: str
    name: str | None = None
    selector: str | None = None
    value: str | None = None
    url: str | None = None
    _: KW_ONLY
    ref: str | None = None
    x: float | None = None
    y: float | None = None
    button: str | None = None
    count: int | None = None
    modifiers: list[str] | None = None
    redaction: str | None = None
    key: str | None = None
    dx: float | None = None
    dy: float | None = None
    to_selector: str | None = None
    to_ref: str | None = None
    to_x: float | None = None
    to_y: float | None = None
    allowed_domain: str | None = None
    index: int | None = None
    accept: bool | None = None
    sandbox_path: str | None = None
    max_bytes: int | None = None
    ms: int | None = None
    until: str | dict[str, Any] | None = None
    answer: str | None = None
    reason: str | None = None
    risk: str | None = None
    timeout_ms: int | None = None
    precondition: str | dict[str, Any] | None = None
    postcondition: str | dict[str, Any] | None = None
    usage: dict[str, int] | None = None


@dataclass
class AgentObservation:
    """What the agent sees before each step."""

    goal: str
    target_url: str
    allowed_actions: list[str]
    forbidden_actions: list[str]
    step_index: int
    max_steps: int
    screenshot_base64: str
    ax_tree: str
    url: str
    _: KW_ONLY
    observation_id: str = ""
    run_id: str = ""
    timestamp: str = ""
    surface: str = "browser"
    url_or_app: str = ""
    visible_state_summary: str = ""
    allowed_next_actions: list[str] = field(default_factory=list)
    redactions: list[dict[str, str]] = field(default_factory=list)
    last_result: str | None = None


class AgentAdapter(ABC):
    """Base class of a Python agent. DeskCert makes a new instance for each trial."""

    name: str = "adapter"

    @abstractmethod
    def next_action(self, observation: AgentObservation) -> AgentAction | Awaitable[AgentAction]:
        """Choose the next step. It may be `async`."""
