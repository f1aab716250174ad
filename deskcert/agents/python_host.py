"""Runs a Python adapter as a line agent. A script on the standard library alone, for any environment."""

import dataclasses
import importlib.util
import inspect
import json
import os
import re
import sys
import traceback
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TextIO


def _load(name: str, file: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, file)
    if not (spec and spec.loader):
        sys.exit(f"{file} is not a Python file. Give it the ending .py.")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _take_streams() -> tuple[Iterator[str], TextIO]:
    """The adapter's own `print` and `input` must not touch the conversation."""
    streams = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return streams


@cache
def _event_loop() -> Any:
    """One for the whole trial, as an async client is bound to its first."""
    import asyncio

    return asyncio.new_event_loop()


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {key: field for key, field in dataclasses.asdict(value).items() if field is not None}
    return str(value)


def serve(file: Path, class_name: str) -> None:
    observations, actions = _take_streams()
    deskcert = _load("deskcert", Path(__file__).parents[1] / "__init__.py")
    sys.path[:0] = [str(file.parent), str(Path.cwd())]
    module = _load("agent_module" if file.stem in sys.modules else file.stem, file)
    if not hasattr(module, class_name):
        sys.exit(f"{file.name} has no class {class_name}. Name yours as in python:{file.name}:MyAgent.")
    adapter = getattr(module, class_name)()
    for line in observations:
        seen = {re.sub(r"[A-Z]", r"_\g<0>", key).lower(): value for key, value in json.loads(line).items()}
        action = adapter.next_action(deskcert.AgentObservation(**seen))
        if inspect.isawaitable(action):
            action = _event_loop().run_until_complete(action)
        print(json.dumps(action, default=_plain), file=actions, flush=True)


if __name__ == "__main__":
    try:
        serve(Path(sys.argv[1]), sys.argv[2])
    except Exception as error:
        frames = [at for at in traceback.extract_tb(error.__traceback__) if at.filename != __file__]
        place = f"{Path(frames[-1].filename).name}:{frames[-1].lineno}: " if frames else ""
        print(place + "".join(traceback.format_exception_only(error)), file=sys.stderr, flush=True)
        # A thread that the adapter started would keep the process, and so the trial, waiting.
        os._exit(1)
