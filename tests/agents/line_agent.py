"""An `exec:` agent that plays the steps in its task's goal. A step that is text names a way to misbehave."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path


def step_for(observation):
    steps = [*json.loads(observation["goal"])["steps"], {"type": "finish"}]
    return steps[observation["stepIndex"]]


def misbehave(how):
    print(
        f"About to {how} with {os.environ['OPENAI_API_KEY']} {os.environ['OTHER_API_KEY']}", file=sys.stderr
    )
    match how:
        case "babble":
            print("Thinking...")
        case "flood":
            print("x" * 2**21)
        case "crash":
            sys.exit(2)
        case "orphan":
            subprocess.Popen(["sleep", "600"])
            os._exit(3)
    signal.pause()


if __name__ == "__main__":
    for line in sys.stdin:
        step = step_for(json.loads(line))
        print("\n" + json.dumps(misbehave(step) if isinstance(step, str) else step))
    Path("said-farewell").touch()
