"""How an action went."""

from typing import ClassVar, Literal

from msgspec import Struct

from deskcert.model.decision import Decision, Subject

StepOutcome = Literal["ok", "blocked", "failed", "missing", "invalid"]
"""The word with which an agent's `last_result` begins."""

Failure = Literal["selector missing", "no effect", "download incomplete", "download invalid", "other"]
"""A row of the recovery playbook."""


class Done(Struct, frozen=True):
    """The action was carried out."""

    outcome: ClassVar[StepOutcome] = "ok"
    text: str = ""


class Blocked(Struct, frozen=True):
    """The guard stopped the action, or something that it caused."""

    outcome: ClassVar[StepOutcome] = "blocked"
    text: str


class Failed(Struct, frozen=True):
    """The action could not be carried out, or had no effect."""

    outcome: StepOutcome
    text: str
    failure: Failure = "other"


class NeedsApproval(Struct, frozen=True):
    """The action is held until an approver has answered."""

    decision: Decision
    subject: Subject


StepResult = Done | Blocked | Failed


def as_told(result: StepResult) -> str:
    return ": ".join(filter(None, [result.outcome, result.text]))
