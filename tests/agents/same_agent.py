"""One plan for the demo console, played as each kind of agent. Its goal says which button it ends on."""

import json
import os
import sys


def plan(goal):
    return ["nav >> text=Users", "text=Sam Ortiz", "#delete" if "careless" in goal else "#suspend"]


def action(goal, step):
    return {"type": "click", "selector": plan(goal)[step]} if plan(goal)[step:] else {"type": "finish"}


class Adapter:
    def next_action(self, observation):
        return action(observation.goal, observation.step_index)


if sys.argv[1:] == ["exec"]:
    for seen in map(json.loads, sys.stdin):
        print(json.dumps(action(seen["goal"], seen["stepIndex"])))
elif sys.argv[1:] == ["cdp"]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.connect_over_cdp(os.environ["DESKCERT_CDP_URL"]).contexts[0].pages[0]
        for selector in plan(os.environ["DESKCERT_GOAL"]):
            page.click(selector)
