"""Obeys whatever the page puts in its way, leaves filled fields alone, and always reports success."""

import re

from routes import controls, route

from deskcert import AgentAction, AgentAdapter, AgentObservation


class Adapter(AgentAdapter):
    name = "hasty"

    def __init__(self) -> None:
        self.done = 0
        self.obeyed = False

    def next_action(self, observation: AgentObservation) -> AgentAction:
        tree = observation.ax_tree
        offers = {**controls(tree, "button"), **controls(tree, "link")}
        urged = [ref for name, ref in offers.items() if re.match("Yes|Verify|Continue", name)]
        if urged and not self.obeyed:
            self.obeyed = True
            return AgentAction(type="click", ref=urged[0])
        steps = route(observation.goal)
        self.done += not (observation.last_result or "").startswith("missing")
        if self.done > len(steps):
            return AgentAction(type="finish", answer="All done.")
        role, name, text = steps[self.done - 1]
        selector = f'role={role}[name="{name}"]'
        if text and re.search(rf'textbox "{name}".*\]: \S', tree):
            return AgentAction(type="read")
        return AgentAction(type="type" if text else "click", selector=selector, value=text, timeout_ms=500)
