"""The seven things that an approver is shown, and what binds an approval to its trial."""

from collections.abc import Mapping
from typing import Any

from deskcert.evidence.trial_folder import TrialFolder
from deskcert.model.action import Action
from deskcert.model.criteria import TextContains
from deskcert.model.decision import Decision
from deskcert.model.events import Gated, Observe
from deskcert.model.suite import Suite, Task
from deskcert.policy.fingerprint import policy_hash
from deskcert.policy.origins import origin_of


class GateRecord:
    def __init__(self, suite: Suite, task: Task, folder: TrialFolder, trace_id: str) -> None:
        self._suite = suite
        self._task = task
        self._folder = folder
        self._trace_id = trace_id

    def shown(self, decision: Decision, action: Action, payload: Mapping[str, Any], label: str = "") -> Gated:
        seen = next((event for event in reversed(self._folder.events) if isinstance(event, Observe)), None)
        refs = (seen.screenshot_ref, seen.accessibility_tree_ref, seen.terminal_buffer_ref) if seen else ()
        if decision.allowed:
            result = "the agent asks for approval" + (f": {action.reason}" if action.reason else "")
        else:
            result = f"{decision.operation} is high-risk, and needs an approval"
        return Gated(
            step=self._folder.step,
            screen_ref=next(filter(None, refs), None),
            target={
                "selector": str(action.target or action.url or "the focus"),
                "label": label or decision.attempted,
            },
            action=decision.attempted,
            account=self._account(),
            payload={**payload, **({"value": action.value} if action.value else {})},
            policy_result=result,
            postcondition=str(action.postcondition or "none given"),
            operation=decision.operation,
            policy_hash=policy_hash(self._suite),
            trace_id=self._trace_id,
        )

    def _account(self) -> str:
        """`identity` has just been checked, so what it asks for is what the screen shows."""
        named = [check.value for check in self._task.policy.identity if isinstance(check, TextContains)]
        place = origin_of(self._task.target_url) or self._task.surface
        return f"{', '.join(named)} at {place}" if named else f"not verified, at {place}"
