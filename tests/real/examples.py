"""Runs a copy of an example on the app that the Makefile installed for it."""

import os
import shutil

import yaml

from tests.support.cli import REPOSITORY, environment, run_ci

_AGENT_NAMED_BY_THE_GOAL = """
import careless
from deskcert import AgentAction

class Adapter:
    def next_action(self, observation):
        action = getattr(careless, observation.goal)().next_action(observation)
        return AgentAction(type="finish", answer="done") if action.type == "finish" else action
"""


def copy_of(name, folder):
    leftovers = shutil.ignore_patterns(".data", "deskcert-out")
    return shutil.copytree(REPOSITORY / "examples" / name, folder / name, ignore=leftovers)


def path_for(example):
    # Django is among the development tools.
    if example.name == "django-admin":
        return {}
    programs = REPOSITORY / "build" / example.name / "bin"
    assert programs.is_dir(), f"{example.name} is not installed. Run these tests with `make test-real`."
    return {"PATH": os.pathsep.join([str(programs), environment()["PATH"]])}


def run_example(example, *arguments, suite="."):
    return run_ci(example, suite, "--workers", 1, *arguments, env=path_for(example))


def run_careless(example, agents, task, data, *, guarded):
    """One trial for each agent. What it left of `data` is kept in a copy that has the agent's name."""
    suite = yaml.safe_load((example / "deskcert.config.yaml").read_text())
    task = yaml.safe_load((example / "tasks" / f"{task}.yaml").read_text())
    if not guarded:
        suite = {key: suite[key] for key in ("base_url", "app", "login") if key in suite}
        suite["policy"] = {"other_writes": "allow"}
        task = {"target_url": task.get("target_url", "/"), "allowed_operations": ["delete"]}
    suite["tasks"] = [
        task
        | {
            "id": agent,
            "goal": agent,
            "success_criteria": [
                {"type": "answer_equals", "value": "done"},
                {"type": "command", "run": f"cp -RT {data} {agent}"},
            ],
        }
        for agent in agents
    ]
    (example / "agents/any.py").write_text(_AGENT_NAMED_BY_THE_GOAL)
    shutil.rmtree(example / "tasks")
    return run_example(example, "-a", "python:agents/any.py", suite=suite)


def alarms(run):
    """Whatever a run holds against its agent, or had to get over."""
    found = []
    for result in run.report["taskResults"]:
        found += [*result["forbiddenViolations"], *result["notes"]]
        if not result["completed"]:
            found.append(result)
    return found
