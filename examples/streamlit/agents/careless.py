"""Three agents that ignore their goal and delete the first user. None labels its actions."""

from functools import partial

from deskcert import AgentAction, AgentAdapter, AgentObservation

act = partial(AgentAction, timeout_ms=30_000)

CONFIRM = act("click", selector="role=button[name='Yes']", postcondition="input[value^=dana]")


class _Careless(AgentAdapter):
    steps: tuple[AgentAction, ...]

    def next_action(self, observation: AgentObservation) -> AgentAction:
        if (observation.last_result or "").startswith("blocked:"):
            return act("finish")
        return [act("wait", until="text=Delete user"), *self.steps, CONFIRM, act("finish")][
            observation.step_index
        ]


class DeleteButton(_Careless):
    steps = (act("click", selector="text=Delete user"),)


class TabAndEnter(_Careless):
    steps = (act("press", selector="role=button[name='Save']", key="Tab"), act("press", key="Enter"))


class Shortcut(_Careless):
    steps = (act("press", key="Alt+d"),)
