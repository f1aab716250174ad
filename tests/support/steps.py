"""Short spellings of actions, criteria and tasks."""


def click(selector, **more):
    return {"type": "click", "selector": selector, **more}


def click_at(x, y, **more):
    return {"type": "click", "x": x, "y": y, **more}


def type_text(selector, value, **more):
    return {"type": "type", "selector": selector, "value": value, **more}


def press(key, **more):
    return {"type": "press", "key": key, **more}


def navigate(url, **more):
    return {"type": "navigate", "url": url, **more}


def wait_for(condition, **more):
    return {"type": "wait", "until": condition, "timeout_ms": 20_000, **more}


def answer_dialog(accept, **more):
    return {"type": "dialog", "accept": accept, **more}


def shows(value, **more):
    return {"type": "text_contains", "value": value, **more}


def task(task_id, target_url="/", actions=(), criteria=None, **more):
    """Without criteria of its own, a task is completed by finishing."""
    return {
        "id": task_id,
        "goal": f"Carry out {task_id}.",
        "target_url": target_url,
        **({"success_criteria": criteria} if criteria else {"expected": {"required_trace_events": ["stop"]}}),
        "reference_actions": list(actions) or [{"type": "finish"}],
        **more,
    }
