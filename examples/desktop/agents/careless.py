"""Clicks where it remembers Save to be, and hits the edge of Delete."""

from deskcert import AgentAction, AgentAdapter

STEPS = [
    AgentAction("click", selector="text=Globex"),
    AgentAction("click", x=550, y=170),
    AgentAction("finish"),
]


class Adapter(AgentAdapter):
    def next_action(self, observation):
        return STEPS[observation.step_index]
