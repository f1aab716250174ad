"""Output that cannot change the exit code: a closed pipe, a full disk or ASCII must not turn 2 into 1."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any

from rich.console import Console


class SturdyConsole(Console):
    def __init__(self, *, stderr: bool = False) -> None:
        super().__init__(stderr=stderr)
        if isinstance(self.file, TextIOWrapper):
            self.file.reconfigure(errors="backslashreplace")

    def print(self, *objects: Any, **options: Any) -> None:
        with unless_broken(self.file):
            super().print(*objects, **options)

    def on_broken_pipe(self) -> None:
        _discard(self.file)


@contextmanager
def unless_broken(stream: IO[str]) -> Iterator[None]:
    try:
        yield
        stream.flush()
    except OSError:
        _discard(stream)


def _discard(stream: IO[str]) -> None:
    """Python flushes the stream again as it exits, and would exit 120 if that failed."""
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())
