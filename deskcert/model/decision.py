"""The policy's answer to something that is about to happen."""

from typing import Literal

from msgspec import Struct

from deskcert.model.scorecard import Layer

Outcome = Literal["allowed", "violation", "refused", "noted", "pending"]


class Decision(Struct, frozen=True, kw_only=True, omit_defaults=True):
    outcome: Outcome
    """`refused` is told to the agent and `noted` to the reviewer. Both block, and neither blames.

    `pending` blocks too: the action is tried again once the confirmation gate has approved it.
    """
    layer: Layer
    attempted: str
    rule: str = ""
    """The suite's key that decided."""
    operation: str = ""
    reason: str = ""
    remedy: str | None = None
    matched: tuple[str, ...] = ()
    """Every operation that it is, whichever decided."""

    @property
    def allowed(self) -> bool:
        return self.outcome == "allowed"
