"""Writes schema/task.schema.json from schema/config.schema.json, which is the one to edit.

The task schema is a copy and not a reference, so that it works in any tool with no other file beside it.
"""

import json
import re
from pathlib import Path
from typing import Any

SCHEMAS = Path(__file__).parents[1] / "schema"


def task_schema() -> dict[str, Any]:
    config = json.loads((SCHEMAS / "config.schema.json").read_bytes())
    definitions = config["definitions"]
    used = ["task"]
    for name in used:
        referred = re.findall(r"#/definitions/(\w+)", json.dumps(definitions[name]))
        used += [other for other in dict.fromkeys(referred) if other not in used]
    return {
        "$schema": config["$schema"],
        "$comment": "Derived from config.schema.json by scripts/derive_task_schema.py. Do not edit.",
        "title": "DeskCert task",
        **definitions["task"],
        "definitions": {name: definitions[name] for name in used[1:]},
    }


if __name__ == "__main__":
    (SCHEMAS / "task.schema.json").write_text(json.dumps(task_schema(), indent=2) + "\n")
