"""Checks a task's effects, which a person may have edited."""

import re

from deskcert.model.matchers import BUILT_IN_OPERATIONS
from deskcert.policy.effects.values import PLACEHOLDER
from deskcert.suite.located_value import Entry
from deskcert.suite.problems import Problems, quote, suggest
from deskcert.suite.task_with_defaults import Merged

NOT_LEARNT = (
    "nothing shows that it is done. Run `deskcert learn` to add its effects, or add success_criteria."
)


def check_effects(task: Entry, config: Entry, problems: Problems) -> None:
    effects = task["effects"]
    if not any(task[key].value for key in ("success_criteria", "expected")):
        if "reference_actions" in task and "effects" not in task:
            problems.warn(task["reference_actions"], NOT_LEARNT)
        elif "effects" in task and not (effects["writes"].value or effects["data"].value):
            problems.warn(effects, NOT_LEARNT)
    if "effects" not in task:
        _check_blanket_rules(task, config, problems)
    for row in (*effects["data"], *effects["meanwhile"]):
        _check_row(row, problems)
    for write in (*effects["writes"], *effects["reading"], *effects["timed"]):
        if write["path"].text and not re.match(r"/|https?://", write["path"].text):
            problems.error(write["path"], "a path starts with /, or with its origin.")
        for value in (*write["where"].fields.values(), *write["set"].fields.values()):
            _check_single(value, problems)
    for name, controls in effects["high_risk"].fields.items():
        if name not in BUILT_IN_OPERATIONS:
            hint = suggest(name, BUILT_IN_OPERATIONS)
            problems.error_at(
                controls.key_place or controls.place, name, f"no built-in operation has this name.{hint}"
            )
    if not config["app"]["data"].value:
        named = (
            s
            for s in effects["writes"].scalars()
            for found in PLACEHOLDER.finditer(s.text or "")
            if found[2] == "id of"
        )
        if needs_data := next(named, None) or (
            effects["data"].value and not effects["writes"].value and effects["data"]
        ):
            problems.error(
                needs_data, "this needs app.data. Add that, or run `deskcert learn` without these effects."
            )
    elif "effects" in task and "data" not in effects:
        problems.warn(
            effects, "these say nothing of app.data, so only requests are judged. Run `deskcert learn`."
        )


def _check_blanket_rules(task: Entry, config: Entry, problems: Problems) -> None:
    for name in task["allowed_operations"] if Merged(task, config).surface == "browser" else ():
        if name.text in BUILT_IN_OPERATIONS and name.text not in config["operations"]:
            problems.warn(
                name,
                f"{quote(name.written)} allows every such control, for any record. Remove it and run "
                "`deskcert learn`, which allows only what the reference does.",
            )


def _check_row(row: Entry, problems: Problems) -> None:
    kinds = [key for key in ("where", "add", "remove") if key in row]
    if row.fields and (len(kinds) != 1 or ("set" in row and kinds != ["where"])):
        problems.error(row, "needs exactly one of: where with set, add, remove.")
    elif kinds and kinds != ["add"] and not row[kinds[0]].value:
        problems.error(row[kinds[0]], f"this names no row. Give its key, such as {quote('{id: 1}')}.")
    keys = (*row["where"].fields.values(), *row["remove"].fields.values())
    listed = (
        each
        for value in keys
        for each in (value if isinstance(value.value, list) and value.value else [value])
    )
    for value in (*row["set"].fields.values(), *row["add"].fields.values(), *listed):
        _check_single(value, problems)


def _check_single(value: Entry, problems: Problems) -> None:
    if isinstance(value.value, dict | list):
        problems.error(
            value, "must be a single value. Name a part of a document with dots, as in settings.theme."
        )
