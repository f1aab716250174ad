"""Checks that span several keys or files. To add one, put a function in CONFIG_CHECKS or TASK_CHECKS."""

import re
import unicodedata
from collections.abc import Callable, Iterable

from deskcert.model.action import ACTION_TYPES, InvalidActionError, parse_action
from deskcert.model.matchers import BUILT_IN_OPERATIONS
from deskcert.model.suite import PORT, Task
from deskcert.suite.entry import Entry
from deskcert.suite.grants import check_grants
from deskcert.suite.problems import Problems, quote, suggest
from deskcert.suite.surfaces import check_surface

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
    listed = (*owner["forbidden_actions"], *owner["allowed_operations"], *owner["expected"]["must_not_click"])
    for name in (*listed, *(approval["operation"] for approval in owner["approvals"])):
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


def _approvals(task: Entry, config: Entry, problems: Problems) -> None:
    forbidden = (
        *config["forbidden_actions"],
        *task["forbidden_actions"],
        *task["expected"]["must_not_click"],
    )
    for approval in task["approvals"]:
        name = approval["operation"]
        if name.text and name.text in (each.text for each in forbidden):
            problems.warn(name, f"{quote(name.written)} is forbidden, which outranks this approval.")


def _faults_and_states(task: Entry, config: Entry, problems: Problems) -> None:
    limit = task["max_steps"].value if "max_steps" in task else Task(id="", goal="").max_steps
    for key, kinds in (("faults", ("fault",)), ("observations", ("state", "fault"))):
        known = [name for kind in kinds for name in config[f"{kind}s"].fields]
        for name in task[key]:
            step = config["faults"][name.text or ""]["step"].value
            if name.text is not None and name.text not in known:
                hint = suggest(name.written, known) or f" Define it under {kinds[0]}s."
                problems.error(name, f"no {' or '.join(kinds)} is named {quote(name.written)}.{hint}")
            elif isinstance(step, int) and isinstance(limit, int) and step > limit:
                problems.error(
                    name,
                    f"{quote(name.written)} appears at step {step}, and the task ends at step {limit}. "
                    "Raise max_steps, or lower the fault's step.",
                )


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


def _secret_names(config: Entry, problems: Problems) -> None:
    for name in config["secrets"]:
        if name.written and not re.fullmatch(r"[A-Za-z_]\w*", name.written):
            # Not quoted, since it may be the secret itself.
            problems.error(name, "this is not a variable's name. Write the bare name, such as APP_PASSWORD.")


def _state_names(config: Entry, problems: Problems) -> None:
    for name, state in config["states"].fields.items():
        if name in config["faults"]:
            problems.error_at(state.key_place or state.place, name, "a fault has this name too. Rename one.")


def _suite_actions(config: Entry, problems: Problems) -> None:
    attempts = (operation["attempt"]["actions"] for operation in config["operations"].fields.values())
    for step in (step for steps in (config["login"]["steps"], *attempts) for step in steps):
        if fault := _action_fault(step):
            problems.error(step, f"{fault}.")


def _suite_operation_names(config: Entry, problems: Problems) -> None:
    _operation_names(config, config, problems)


def _invariant_names(config: Entry, problems: Problems) -> None:
    check_unique((invariant["name"] for invariant in config["invariants"]), problems)


CONFIG_CHECKS: tuple[Callable[[Entry, Problems], None], ...] = (
    _invariant_names,
    _secret_names,
    _state_names,
    _suite_actions,
    _suite_operation_names,
)
TASK_CHECKS: tuple[Callable[[Entry, Entry, Problems], None], ...] = (
    _allowed_actions,
    _approvals,
    _faults_and_states,
    _may_change,
    _operation_names,
    _reference_actions,
    check_grants,
    check_surface,
)
"""Each takes a task and its suite's config."""
