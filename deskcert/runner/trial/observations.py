"""What is taken from the screen: the agent's observation, and the screenshots of violations."""

import asyncio
import base64
from contextlib import suppress

from deskcert.evidence.redaction.split_values import redact_tree
from deskcert.evidence.trial_folder import TrialFolder, now
from deskcert.guard.recorder import Recorder
from deskcert.model.adapter import AgentObservation
from deskcert.model.errors import DeskCertError
from deskcert.model.events import Observe
from deskcert.model.screen_state import Picture, View
from deskcert.policy.actions import allowed_types
from deskcert.policy.rules import Rules
from deskcert.policy.secret_detection import without_logins
from deskcert.surfaces.protocol import Session

_PICTURE_S = 12


def observation_of(
    view: View, rules: Rules, folder: TrialFolder, trace_id: str, last_result: str | None
) -> AgentObservation:
    task, step, redact = rules.task, folder.step, folder.redactor.text
    allowed = allowed_types(rules)
    tree, spans = redact_tree(folder.redactor, view.tree)
    spans += folder.redactor.spans(f"{view.location}\n{view.summary}\n{last_result or ''}")
    found = dict.fromkeys([*(span[2:] for span in spans), *view.hidden])
    # The goal stays as it was: a value in it that the agent types, and so makes known, may be needed twice.
    folder.goal = folder.goal or folder.redactor.instruction(task.goal)
    terminal = view.surface == "terminal"
    tree_ref = folder.save_text(f"{'terminal' if terminal else 'tree'}-{step}.txt", tree)
    png = view.png if folder.artifacts.screenshots == "all" else None
    event = Observe(
        observation_id=f"{trace_id}-{step}",
        run_id=trace_id.partition("-")[0],
        surface=view.surface,
        url_or_app=redact(view.location),
        screenshot_ref=folder.save_masked(f"screen-{step}.png", png) if png else None,
        dom_snapshot_ref=folder.save_dom(step, view.dom) if view.dom else None,
        accessibility_tree_ref=None if terminal else tree_ref,
        terminal_buffer_ref=tree_ref if terminal else None,
        redactions=tuple({"field": redact(field), "reason": reason} for field, reason in found),
        visible_state_summary=redact(view.summary),
        allowed_next_actions=tuple(kind for kind in allowed if kind != "dialog" or view.awaits_dialog),
    )
    folder.record(event)
    folder.redactor.renew_patterns()
    return AgentObservation(
        goal=folder.goal,
        target_url=folder.redactor.instruction(without_logins(task.target_url)),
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


async def screenshot_violations(recorder: Recorder, session: Session) -> None:
    if recorder.awaits_screenshot:
        recorder.illustrate(await picture_of(session))


async def picture_of(session: Session) -> Picture:
    with suppress(TimeoutError, DeskCertError):
        return await asyncio.wait_for(session.picture(), _PICTURE_S)
    return Picture(None)
