"""Plays the steps in its goal. A ref is written as its place among the refs of the observation."""

import json
import re

from deskcert import AgentAction, AgentAdapter


class Adapter(AgentAdapter):
    def next_action(self, observation):
        step = [*json.loads(observation.goal), {"type": "finish"}][observation.step_index]
        refs = re.findall(r"\[ref=(\w+)\]", observation.ax_tree)
        return AgentAction(**step | {key: refs[step[key]] for key in ("ref", "to_ref") if key in step})
