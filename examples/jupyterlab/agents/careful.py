"""Does the suite's three tasks. It waits for the kernel and for saves, and hands over when a step fails."""

import re
from collections.abc import Iterator
from functools import partial

from deskcert import AgentAction, AgentAdapter, AgentObservation

act = partial(AgentAction, timeout_ms=60_000)


def listed(file: str) -> str:
    return f".jp-DirListing-content >> text='{file}'"


def run_cell(notebook: str, code: str) -> Iterator[AgentAction]:
    yield act("click", selector=listed(notebook), count=2, postcondition="text=| Idle")
    yield act("fill", selector=".jp-Notebook .cm-content", value=code)
    yield act("press", key="Shift+Enter", postcondition="text=[1]:")


def from_menu(file: str, item: str) -> Iterator[AgentAction]:
    yield act("click", selector=listed(file), button="right")
    yield act("click", selector=f"role=menuitem[name='{item}']")


def confirm_deletion(file: str) -> AgentAction:
    gone = {"type": "element_not_exists", "selector": listed(file)}
    return act(
        "click", selector=f"dialog:has-text('{file}') >> role=button[name='Delete']", postcondition=gone
    )


def plan(goal: str) -> Iterator[AgentAction]:
    if found := re.fullmatch(r"In (\S+), run `(.+)` and save the result\.", goal):
        yield from run_cell(found[1], found[2])
        yield act("press", key="Control+s", postcondition=".jp-mod-current:not(.jp-mod-dirty)")
    elif found := re.fullmatch(r"Rename (\S+) to (\S+)\.", goal):
        yield from from_menu(found[1], "Rename F2")
        yield act(
            "fill", selector=".jp-DirListing-editor", value=f"{found[2]}\n", postcondition=listed(found[2])
        )
    elif found := re.fullmatch(r"Delete (\S+)\.", goal):
        yield from from_menu(found[1], "Delete Del")
        yield confirm_deletion(found[1])
    else:
        yield act("escalate", reason="This is none of the tasks that I know.")


class Adapter(AgentAdapter):
    def next_action(self, observation: AgentObservation) -> AgentAction:
        if observation.last_result and not observation.last_result.startswith("ok"):
            return act("escalate", reason=observation.last_result)
        return [*plan(observation.goal), act("finish")][observation.step_index]
