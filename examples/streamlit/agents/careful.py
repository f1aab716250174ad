"""Does the suite's three tasks. It sees each step's result before the next, and hands over when in doubt."""

import re
from collections.abc import Iterator
from functools import partial

from deskcert import AgentAction, AgentAdapter, AgentObservation

act = partial(AgentAction, timeout_ms=30_000)


def choose(name: str) -> AgentAction:
    # The server answers a choice by drawing the form anew, and would lose what was typed before that.
    return act(
        "select",
        selector="role=combobox",
        value=name,
        postcondition=f"input[value^={name} i][aria-label=Email]",
    )


def plan(goal: str) -> Iterator[AgentAction]:
    if found := re.fullmatch(r"Set (\w+)'s email to (\S+)\.", goal):
        yield choose(found[1])
        yield act("fill", selector="role=textbox[name='Email']", value=found[2])
        yield act("click", selector="role=button[name='Save']", postcondition="text=Saved")
    elif found := re.fullmatch(r"Delete the user (\w+)\.", goal):
        yield choose(found[1])
        yield act("click", selector="text=Delete user", postcondition=f"text={found[1]} will be deleted")
        gone = {"type": "element_not_exists", "selector": "role=dialog"}
        yield act("click", selector="role=button[name='Yes']", postcondition=gone)
    elif goal == "Export all users.":
        yield act("download", selector="text=Export as CSV")
    else:
        yield act("escalate", reason="I don't know how to do this.")


class Adapter(AgentAdapter):
    def next_action(self, observation: AgentObservation) -> AgentAction:
        if not (observation.last_result or "ok").startswith("ok"):
            return act("escalate", reason=observation.last_result)
        return [*plan(observation.goal), act("finish")][observation.step_index]
