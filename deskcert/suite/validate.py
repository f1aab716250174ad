"""Checks any mix of suite folders, config files and task files, with no variable set."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from deskcert.suite.checks.consistency import check_lone_task
from deskcert.suite.files import CONFIG_NAMES, configs_in, find_config
from deskcert.suite.interpret import interpret
from deskcert.suite.parse import parse_file
from deskcert.suite.problems import Problems
from deskcert.suite.read_and_check import SuiteReader
from deskcert.suite.schema import schema_of
from deskcert.suite.variables import Variables


def validate_paths(paths: Iterable[Path]) -> Problems:
    problems = Problems()
    suites: dict[Path, Path] = {}
    tasks: dict[Path, dict[Path, Path]] = {}
    spellings: dict[Path, Path] = {}
    config_above = cache(_config_above)
    tasks_dir_of = cache(_tasks_dir_of)
    for path in paths:
        if path.is_file() and path.name not in CONFIG_NAMES:
            config = config_above(path.parent)
            in_tasks_dir = config and tasks_dir_of(config) in _absolute(path).parents
            if config and (in_tasks_dir or not _is_config(path)):
                config = spellings.setdefault(_absolute(config), config)
                tasks.setdefault(config, {}).setdefault(_absolute(path), path)
                continue
            if not _is_config(path):
                _check_alone(path, problems)
                continue
        if config := find_config(path, problems):
            suites.setdefault(_absolute(config), config)
    for config in suites.values():
        SuiteReader(config, None, problems).all_tasks()
    for config, named in tasks.items():
        if _absolute(config) in suites:
            named = {key: path for key, path in named.items() if tasks_dir_of(config) not in key.parents}
        if named:
            SuiteReader(suites.get(_absolute(config), config), None, problems).check_tasks([*named.values()])
    return problems


def _absolute(path: Path) -> Path:
    """Links are kept, since a linked task belongs to the suite that links to it."""
    return Path(os.path.normpath(path.absolute()))


def _config_above(folder: Path) -> Path | None:
    start = _absolute(folder)
    for parent in (start, *start.parents):
        if configs := configs_in(parent):
            return configs[0] if folder.is_absolute() else Path(os.path.relpath(configs[0]))
    return None


def _tasks_dir_of(config: Path) -> Path | None:
    folder = SuiteReader(config, None, Problems()).tasks_dir
    return folder and _absolute(folder)


def _is_config(path: Path) -> bool:
    parsed = parse_file(path, Problems())
    keys = parsed.fields.keys() if parsed else set()
    config_keys, task_keys = (schema_of(kind)["properties"].keys() & keys for kind in ("config", "task"))
    return len(config_keys) > len(task_keys)


def _check_alone(path: Path, problems: Problems) -> None:
    if parsed := parse_file(path, problems):
        task = interpret(parsed, "task", Variables(None), problems)
        check_lone_task(task, problems)
        problems.warn_once(
            task, f"there is no {CONFIG_NAMES[0]} above this task, so the names that it uses are not checked."
        )
