"""The same calls, as each vendor spells them. Points are in the page's pixels."""

import json


def member(name, **given):
    return {"toolset_name": "computer", "name": name, "input": given}


def batch(*actions, checks=()):
    return {"type": "computer_call", "actions": list(actions), "pending_safety_checks": list(checks)}


def openai_click(point, **more):
    return {"type": "click", "button": "left", "x": point[0], "y": point[1], **more}


def openai_function(name, **arguments):
    return {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}


def gemini(name, point=None, **args):
    on_grid = {"x": point[0] * 1000 // 1280, "y": point[1] * 1000 // 800} if point else {}
    return {"name": name, "args": {**on_grid, **args}}
