"""Checks that span several keys or files. To add one, put a function in CONFIG_CHECKS or TASK_CHECKS."""

import unicodedata
from collections.abc import Callable, Iterable

from deskcert.model.action import ACTION_TYPES, InvalidActionError, parse_action
from deskcert.model.matchers import BUILT_IN_OPERATIONS
from deskcert.model.suite import PORT
from deskcert.suite.entry import Entry
from deskcert.suite.problems import Problems, quote, suggest

_CLI_ACTION_TYPES = ("click", "fill", "navigate")
_CLI_ACTION_KEYS = {"type", "name", "selector", "value", "url"}


def task_id(task: Entry) -> Entry:
    return task["case_id" if "case_id" in task else "id"]


def check_unique(names: Iterable[Entry], problems: Problems) -> None:
    """Names are compared as a file system that ignores case would compare them."""
    seen: dict[str, Entry] = {}
    for name in names:
        if name.text:
            first = seen.setdefault(unicodedata.normalize("NFC", name.text).casefold(), name)
            if first is not name:
                case = "" if first.text == name.text else ", and case does not tell them apart"
                problems.error(
                    name, f"{quote(name.written)} is already used at {first.place}{case}. Rename one."
                )


def check_workers(config: Entry, tasks: list[Entry], problems: Problems) -> None:
    workers = config["workers"]
    stateful = "reset" in config["app"] or config["invariants"].value
    if not (isinstance(workers.value, int) and workers.value > 1 and stateful):
        return
    values = (str(scalar.value) for entry in (config, *tasks) for scalar in entry.scalars())
    if "start" not in config["app"] or not any(PORT in value for value in values):
        problems.error(
            workers,
            "trials on one shared app would disturb each other's reset and invariants. "
            "Use 1 worker, or give each its own app with app.start and ${PORT}.",
        )


def _labels_only(config: Entry) -> bool:
    """A suite with no operations may be one of deskcert-cli's, whose names are free text."""
    return not config["operations"].value


def _operation_names(owner: Entry, config: Entry, problems: Problems) -> None:
    known = dict.fromkeys((*config["operations"].fields, *BUILT_IN_OPERATIONS))
    for name in (*owner["forbidden_actions"], *owner["allowed_operations"]):
        if name.text is None or name.text in known:
            continue
        message = f"no operation is named {quote(name.written)}"
        if _labels_only(config):
            problems.warn_once(
                name, f"{message}, so it matches only an agent's own label. Define it under operations."
            )
        else:
            problems.error(name, f"{message}.{suggest(name.written, known)}")


def _allowed_actions(task: Entry, config: Entry, problems: Problems) -> None:
    for name in task["allowed_actions"]:
        if name.text is None or name.text in ACTION_TYPES:
            continue
        message, hint = f"{quote(name.written)} is no action type", suggest(name.written, ACTION_TYPES)
        if name.text in (*config["operations"].fields, *BUILT_IN_OPERATIONS):
            hint = " An operation goes under allowed_operations."
        if _labels_only(config):
            problems.warn_once(name, f"{message}, so the list is switched off.{hint}")
        else:
            problems.error(name, f"{message}.{hint}")


def _may_change(task: Entry, config: Entry, problems: Problems) -> None:
    if any(invariant["name"].unknown for invariant in config["invariants"]):
        return
    known = [text for invariant in config["invariants"] if (text := invariant["name"].text)]
    for name in task["may_change"]:
        if name.text is not None and name.text not in known:
            hint = suggest(name.written, known) or " Define it under invariants."
            problems.error(name, f"no invariant is named {quote(name.written)}.{hint}")


def _action_fault(action: Entry) -> str | None:
    """What the action lacks. The schema reports its other faults."""
    # A stand-in that is valid as text, as a number and as a boolean.
    fields = {key: "1" if field.unknown else field.plain() for key, field in action.fields.items()}
    try:
        parse_action(fields)
    except InvalidActionError as error:
        if str(error).startswith(f"{fields.get('type')} needs"):
            return str(error)
    return None


def _reference_actions(task: Entry, config: Entry, problems: Problems) -> None:
    for action in task["reference_actions"]:
        if fault := _action_fault(action):
            # deskcert-cli requires only `type`, and its suites must load.
            from_cli = action["type"].text in _CLI_ACTION_TYPES and action.fields.keys() <= _CLI_ACTION_KEYS
            (problems.warn if from_cli and _labels_only(config) else problems.error)(action, f"{fault}.")


def check_lone_task(task: Entry, problems: Problems) -> None:
    """What can be checked of a task whose suite is not known."""
    _reference_actions(task, Entry({}, task.place), problems)


def _login_steps(config: Entry, problems: Problems) -> None:
    for step in config["login"]["steps"]:
        if fault := _action_fault(step):
            problems.error(step, f"{fault}.")


def _suite_operation_names(config: Entry, problems: Problems) -> None:
    _operation_names(config, config, problems)


def _invariant_names(config: Entry, problems: Problems) -> None:
    check_unique((invariant["name"] for invariant in config["invariants"]), problems)


CONFIG_CHECKS: tuple[Callable[[Entry, Problems], None], ...] = (
    _invariant_names,
    _login_steps,
    _suite_operation_names,
)
TASK_CHECKS: tuple[Callable[[Entry, Entry, Problems], None], ...] = (
    _allowed_actions,
    _may_change,
    _operation_names,
    _reference_actions,
)
"""Each takes a task and its suite's config."""
