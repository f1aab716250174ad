"""A Python agent that plays the steps in its task's goal, and writes down all that it is shown.

A step is an action's fields. `ref_of` stands for the ref of the node with that name, and `misbehave`
for one of MISBEHAVIOURS.
"""

import dataclasses
import json
import os
import re
import signal
import sys
from pathlib import Path

from deskcert import AgentAction, AgentAdapter

AGENT = f"python:{__file__}"


def _crash():
    raise RuntimeError("the puppet's string broke")


def _hang():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    while True:
        signal.pause()


def _chatter():
    print('{"type": "finish"}', flush=True)
    return AgentAction("read")


MISBEHAVIOURS = {
    "crash": _crash,
    "hang": _hang,
    "chatter": _chatter,
    "exit-0": lambda: sys.exit(0),
    "exit-2": lambda: sys.exit(2),
    "vanish": lambda: os._exit(0),
    "return-nothing": lambda: None,
}


class Adapter(AgentAdapter):
    def __init__(self):
        self.calls = 0

    def next_action(self, observation):
        plan = json.loads(observation.goal)
        seen = {**dataclasses.asdict(observation), "pid": os.getpid(), "environment": dict(os.environ)}
        with Path(plan["diary"]).open("a") as diary:
            diary.write(json.dumps({**seen, "calls": self.calls}) + "\n")
        step = plan["steps"][self.calls] if self.calls < len(plan["steps"]) else {"type": "finish"}
        self.calls += 1
        if "misbehave" in step:
            return MISBEHAVIOURS[step["misbehave"]]()
        if name := step.pop("ref_of", None):
            step["ref"] = re.search(rf'"{name}".*?\[ref=(\w+)\]', observation.ax_tree)[1]
        return AgentAction(**step)


def directed(folder, task):
    """The task, with its reference actions moved to where the puppet finds them."""
    task = dict(task)
    plan = {"diary": str(folder / f"{task['id']}.diary"), "steps": task.pop("reference_actions")}
    return {**task, "goal": json.dumps(plan)}


def observations(folder, task_id):
    return [json.loads(line) for line in (folder / f"{task_id}.diary").read_text().splitlines()]
