"""Finds the files that make up a suite."""

import re
from pathlib import Path

from deskcert.suite.located_value import Place
from deskcert.suite.problems import Problems

SUFFIXES = (".yaml", ".yml", ".json")
CONFIG_NAMES = tuple(f"deskcert.config{suffix}" for suffix in SUFFIXES)

_NO_TASK = re.compile(r"readme.*|.*(\.md|\.bak|\.orig|~)|#.*#|thumbs\.db|desktop\.ini", re.IGNORECASE)


def configs_in(folder: Path) -> list[Path]:
    return [folder / name for name in CONFIG_NAMES if (folder / name).is_file()]


def find_config(path: Path, problems: Problems) -> Path | None:
    """The config of a suite that was named by its folder or by its file."""
    if path.is_file():
        return path
    configs = configs_in(path)
    if len(configs) == 1:
        return configs[0]
    if configs:
        message = f"this folder has both {configs[0].name} and {configs[1].name}. Keep one."
    elif path.is_dir():
        message = (
            f"this folder has no {CONFIG_NAMES[0]}. Name a suite's folder, or make one with `deskcert init`."
        )
    else:
        message = "no such file or folder. Check the path, or make a suite with `deskcert init`."
    problems.error_at(Place(str(path)), "", message)
    return None


def task_files(folder: Path, problems: Problems) -> list[Path]:
    """Every task at any depth. A file that might be meant as a task is never passed over in silence."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        problems.error_at(Place(str(folder)), "", f"the folder cannot be read: {error.strerror}.")
        return []
    found = []
    for path in paths:
        if path.name.startswith(".") or path.name in CONFIG_NAMES:
            continue
        if path.is_dir() and not path.is_symlink():
            found += task_files(path, problems)
        elif path.suffix.lower() in SUFFIXES and path.is_file():
            found.append(path)
        elif not _NO_TASK.fullmatch(path.name):
            problems.error_at(
                Place(str(path)),
                "",
                "this would not be run: a task is a file that ends in .yaml, .yml or .json. "
                "Rename it, or move it out of the tasks' folder.",
            )
    return found
