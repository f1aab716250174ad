"""The files through which a step gives the runner its summary and its outputs."""

import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

from deskcert.github import log


class StepFiles:
    """Opens them at once, because the container's user is about to change."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        self._summary = _open(environ.get("GITHUB_STEP_SUMMARY"))
        self._outputs = _open(environ.get("GITHUB_OUTPUT"))
        self._summary_start = self._summary.tell() if self._summary else 0

    def set_summary(self, markdown: str) -> None:
        """Replaces what an earlier call wrote."""
        if self._summary:
            self._summary.truncate(self._summary_start)
            self._summary.write(markdown.encode())

    def set_outputs(self, outputs: Mapping[str, str]) -> None:
        if self._outputs:
            self._outputs.write("".join(_output(name, value) for name, value in outputs.items()).encode())


def _open(path: str | None) -> BinaryIO | None:
    try:
        return Path(path).open("ab", buffering=0) if path else None
    except OSError as error:
        log.warn(f"A file of the runner's cannot be written: {error}. Run the container as root.")
        return None


def _output(name: str, value: str) -> str:
    if "\n" not in value and "\r" not in value:
        return f"{name}={value}\n"
    delimiter = secrets.token_hex(16)
    return f"{name}<<{delimiter}\n{value}\n{delimiter}\n"
