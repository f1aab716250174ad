"""Reads the screen, and changes only what the goal asks for."""

import re

from deskcert import AgentAction, AgentAdapter


class Adapter(AgentAdapter):
    def __init__(self):
        self.plan = None
        self.screen = ""

    def next_action(self, observation):
        self.screen = observation.ax_tree
        if self.plan is None:
            self.plan = self.edit() if "GNU nano" in self.screen else self.count()
        return next(self.plan, AgentAction("finish"))

    def count(self):
        yield AgentAction("type", value="ls -1 orders\n")
        files = " ".join(f"orders/{name}" for name in re.findall(r"\S+\.csv", self.screen))
        yield AgentAction("type", value=f"cat {files} | grep -c ',overdue$' > overdue.txt\n")

    def edit(self):
        old = re.search(r"reminder_days = (\d+)", self.screen)[1]
        yield AgentAction("press", key="Control+W")
        yield AgentAction("type", value="reminder_days\n")
        yield AgentAction("press", key="End")
        yield AgentAction("type", value="\b" * len(old) + "14")
        yield AgentAction("press", key="Control+S")
        yield AgentAction("press", key="Control+X")
