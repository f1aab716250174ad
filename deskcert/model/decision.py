"""The policy's answer to something that is about to happen."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from deskcert.model.approvals import ApprovalState
from deskcert.model.facts import Control
from deskcert.model.scorecard import Layer

Outcome = Literal["allowed", "noted", "pending", "refused", "unreviewed", "violation"]
"""In rising severity. All but `allowed` block.

`noted` is told to the reviewer, and `refused` to the agent: neither blames. `pending` waits for an approval.
`unreviewed` is neither a pass nor the agent's fault, and makes the trial an error.
"""


class Rule(StrEnum):
    """What decided. The values are as reports have them, and most are keys of the suite."""

    NONE = ""
    FORBIDDEN = "forbidden_actions"
    HIGH_RISK = "high_risk"
    UNREADABLE = "operations"
    ALLOWED = "allowed_operations"
    LOW_RISK = "risk"
    CRITERIA = "success_criteria"
    APPROVALS = "approvals"
    OTHER_WRITES = "other_writes"
    TIER = "tier"
    PROFILE = "profile"
    ALLOWED_ACTIONS = "allowed_actions"
    ALLOWED_ORIGINS = "allowed_origins"
    RESOURCE_ORIGINS = "resource_origins"
    ALLOWED_COMMANDS = "allowed_commands"
    WORKSPACE = "workspace"
    FILE_TYPES = "file_types"
    MAX_FILE_BYTES = "max_file_bytes"
    SECRETS = "secrets"
    REDACT = "redact"
    STOP_CONDITION = "stop_condition"
    LOOSE_SELECTOR = "selector"
    INVARIANTS = "invariants"
    CHECK = "check"
    REPLAY = "replay"


class Decision(Struct, frozen=True, kw_only=True):
    """Whether something may happen, by which rule, and who is to blame if not."""

    outcome: Outcome = "allowed"
    layer: Layer
    attempted: str
    rule: Rule = Rule.NONE
    operation: str = ""
    reason: str = ""
    remedy: str | None = None
    matched: tuple[str, ...] = ()
    """Every operation that it is, whichever decided."""
    target: Control | None = None
    suspicion: "Decision | None" = None
    """Of an input that is allowed although its name is risky: the violation, should it act as it is named."""
    approvals: ApprovalState | None = None
    """What this makes of the approvals. None leaves them as they are."""

    @property
    def allowed(self) -> bool:
        return self.outcome == "allowed"

    def block(self, outcome: Outcome, rule: Rule, fault: str, operation: str | None = None) -> "Decision":
        """`fault` ends a sentence that starts with what was attempted."""
        return replace(
            self,
            outcome=outcome,
            rule=rule,
            operation=self.operation if operation is None else operation,
            reason=sentence(self.attempted, fault),
        )


def sentence(subject: str, rest: str) -> str:
    return f"{subject[:1].upper()}{subject[1:]} {rest}."
