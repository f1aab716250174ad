"""Standard streams that cannot change the exit code: closed, full or ASCII, they must not turn 2 into 1."""

import io
import os
import select
import sys
from typing import Any, TextIO


def protect_streams() -> None:
    """From here on, no write to `sys.stdout` or `sys.stderr` fails, not even the last flush at exit."""
    # Each takes the lowest free number. A stream left closed would become the next file that is opened.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdin = sys.stdin or os.fdopen(0, closefd=False)
    sys.stdout, sys.stderr = _protected(1, sys.stdout), _protected(2, sys.stderr)


class _LossyFile(io.FileIO):
    """A file that drops what it cannot write."""

    def write(self, data: Any) -> int:
        try:
            # A parent process may have made the pipe non-blocking.
            while (written := super().write(data)) is None:
                select.select([], [self], [])
        except OSError:
            return len(data)
        return written


def _protected(descriptor: int, stream: TextIO | None) -> TextIO:
    return io.TextIOWrapper(
        io.BufferedWriter(_LossyFile(descriptor, "w", closefd=False)),
        encoding=stream.encoding if stream else None,
        errors="backslashreplace",
        line_buffering=True,
    )
