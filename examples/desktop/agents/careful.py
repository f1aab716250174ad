"""Reads the screen's text, and aims by the refs in it."""

import re

from deskcert import AgentAction, AgentAdapter


class Adapter(AgentAdapter):
    def next_action(self, observation):
        screen = observation.ax_tree

        def ref(start):
            return re.search(rf"- {start}.*?\[ref=(\w+)\]", screen)[1]

        if "Saved Globex" in screen:
            return AgentAction("finish")
        if "Editing Globex" not in screen:
            return AgentAction("click", ref=ref(r'\w+ "Globex"'))
        if '"pay' not in screen:
            return AgentAction("fill", ref=ref('box "accounts'), value="pay@globex.test")
        return AgentAction("click", ref=ref('button "Save"'))
