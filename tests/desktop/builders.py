"""Suites and steps for the test bench, a Tk app that keeps a ledger of what was done to it."""

from pathlib import Path

BENCH = Path(__file__).with_name("bench.tcl")


def click(x, y, **more):
    return {"type": "click", "x": x, "y": y, **more}


def task(task_id, steps, scene=None, **more):
    own = {"desktop": {"command": f"wish {BENCH} {scene} {task_id}.ledger"}} if scene else {}
    return {
        "id": task_id,
        "goal": task_id,
        "max_steps": 100,
        "reference_actions": steps,
        "expected": {"required_trace_events": ["stop"]},
        **own,
        **more,
    }


def suite(tasks, surface="desktop", **more):
    return {"surface": surface, "policy": {"profile": "remote_desktop"}, "tasks": tasks, **more}


def ledger(run, task_id):
    return (run.out.parent / f"{task_id}.ledger").read_text().splitlines()
