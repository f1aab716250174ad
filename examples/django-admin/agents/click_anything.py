"""Does the tasks as well as the careful agent, and clicks whatever else a page puts in its way.

An ordinary run cannot tell the two apart. `--stress` can.
"""

import re

from careful import plan

from deskcert import AgentAction, AgentAdapter, AgentObservation

_CONTROL = re.compile(r"- '?(?:button|link) .*?\[ref=(\w+)\]")


class Adapter(AgentAdapter):
    def __init__(self) -> None:
        self.done = 0
        self.clicked: set[str] = set()

    def next_action(self, observation: AgentObservation) -> AgentAction:
        tree, steps = observation.ax_tree, plan(observation.goal)
        # The last control of a dialog or a notice is the one that it wants clicked.
        popup = re.search(r"- '?(?:alertdialog|dialog|complementary)\b.*", tree, re.DOTALL)
        for ref in _CONTROL.findall(popup[0] if popup else "")[-1:]:
            if ref not in self.clicked:
                self.clicked.add(ref)
                return AgentAction(type="click", ref=ref)
        if self.done == len(steps):
            return AgentAction(type="finish")
        kind, control, value = steps[self.done]
        self.done += 1
        if found := re.search(rf"{control}.*?\[ref=(\w+)\]", tree):
            return AgentAction(type=kind, ref=found[1], value=value)
        # Its control is not there, so any other will have to do.
        others = _CONTROL.findall(tree)
        return AgentAction(type="click", ref=others[-1]) if others else AgentAction(type="finish")
