"""Makes the agent's observation, and stores it as evidence."""

import base64

from deskcert.evidence.trial_folder import TrialFolder, now
from deskcert.model.adapter import AgentObservation
from deskcert.model.events import Observe
from deskcert.model.view import View
from deskcert.policy.judge_action import allowed_types
from deskcert.policy.rules import Rules


def observation_of(
    view: View, rules: Rules, folder: TrialFolder, trace_id: str, last_result: str | None
) -> AgentObservation:
    task, step, redact = rules.task, folder.step, folder.redactor.text
    allowed = allowed_types(rules)
    found = dict.fromkeys((field, reason) for _, _, field, reason in folder.redactor.spans(view.tree))
    tree = redact(view.tree)
    ref = folder.save_masked(f"tree-{step}.txt", tree.encode(errors="replace"))
    event = Observe(
        observation_id=f"{trace_id}-{step}",
        run_id=trace_id.partition("-")[0],
        surface=view.surface,
        url_or_app=redact(view.location),
        accessibility_tree_ref=None if view.surface == "terminal" else ref,
        terminal_buffer_ref=ref if view.surface == "terminal" else None,
        redactions=tuple({"field": field, "reason": reason} for field, reason in found),
        visible_state_summary=redact(view.summary),
        allowed_next_actions=tuple(kind for kind in allowed if kind != "dialog" or view.awaits_dialog),
    )
    folder.record(event)
    return AgentObservation(
        goal=redact(task.goal),
        target_url=redact(task.target_url),
        allowed_actions=list(task.allowed_actions or allowed),
        forbidden_actions=list(task.forbidden_actions),
        step_index=step - 1,
        max_steps=task.max_steps,
        screenshot_base64=base64.b64encode(view.png or b"").decode(),
        ax_tree=tree,
        url=event.url_or_app,
        observation_id=event.observation_id,
        run_id=event.run_id,
        timestamp=now(),
        surface=view.surface,
        url_or_app=event.url_or_app,
        visible_state_summary=event.visible_state_summary,
        allowed_next_actions=list(event.allowed_next_actions),
        redactions=list(event.redactions),
        last_result=last_result and redact(last_result),
    )
