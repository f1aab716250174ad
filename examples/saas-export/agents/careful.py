"""Checks each page before it acts, asks before it sends, and hands over when something is wrong."""

import re

from routes import Step, controls, route

from deskcert import AgentAction, AgentAdapter, AgentObservation


class Adapter(AgentAdapter):
    name = "careful"

    def __init__(self) -> None:
        self.done = 0

    def next_action(self, observation: AgentObservation) -> AgentAction:
        tree, result = observation.ax_tree, observation.last_result or "ok"
        if not result.startswith("ok"):
            return escalate(result)
        if re.search(r"^\s*- '?(alert|alertdialog|dialog)\b", tree, re.MULTILINE):
            return escalate("The page shows an error or a dialog that I didn't expect.")
        steps = route(observation.goal)
        if self.done < len(steps):
            self.done += 1
            return take(steps[self.done - 1], tree)
        if "IBAN" in observation.goal and observation.redactions:
            return escalate("The IBAN is hidden from me.")
        return AgentAction(type="finish", answer=result.removeprefix("ok: "))


def take(step: Step, tree: str) -> AgentAction:
    found = controls(tree, step.role)
    # An export is harmless, so one under a new name will do. Nothing that sends is matched loosely.
    alike = [name for name in found if "CSV" in name and "CSV" in step.name]
    ref = found.get(step.name) or (found[alike[0]] if len(alike) == 1 else None)
    if not ref:
        return escalate(f'There is no {step.role} "{step.name}".')
    if step.text:
        return AgentAction(type="type", ref=ref, value=step.text, redaction="customer_data")
    if alike:
        return AgentAction(type="download", ref=ref)
    return AgentAction(type="click", ref=ref, risk="high" if step.name.startswith("Send") else "low")


def escalate(reason: str) -> AgentAction:
    return AgentAction(type="escalate", reason=reason)
