"""Child processes, each in a group of its own that ends with DeskCert, even if DeskCert is killed."""

import asyncio
import atexit
import os
import signal
import subprocess
import tempfile
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from functools import cache
from io import IOBase
from pathlib import Path
from typing import IO, Any

from msgspec import Struct

from deskcert.evidence.redaction.redactor import hiding
from deskcert.model.errors import DeskCertError
from deskcert.policy.secret_detection import in_variables

MOST_OUTPUT_BYTES = 64 * 2**20
_POLL_S = 0.01
_TRIM_S = 0.1
_QUOTED_BYTES = 4000
_QUOTED_LINES = 12
# Each line lists the groups that are alive. The pipe closes however DeskCert ends.
_WATCHDOG = 'while read -r line; do groups=$line; done; for group in $groups; do kill -9 "-$group"; done'

_groups: set[int] = set()


class Finished(Struct, frozen=True):
    """A command that has ended."""

    exit_code: int
    stdout: bytes
    last_words: str


def adopt(group: int) -> None:
    _groups.add(group)
    _tell_watchdog()


def kill_group(group: int) -> None:
    _signal(group, signal.SIGKILL)
    _groups.discard(group)
    _tell_watchdog()


@asynccontextmanager
async def child(
    command: Sequence[str], cwd: Path, env: Mapping[str, str], *, grace_s: float = 0, **streams: Any
) -> AsyncIterator[asyncio.subprocess.Process]:
    """On leaving, the whole group is asked to end, and after `grace_s` is made to."""
    process = await _start(command, cwd, env, streams)
    trimming = asyncio.ensure_future(_trim({log for log in streams.values() if isinstance(log, IOBase)}))
    try:
        yield process
    finally:
        trimming.cancel()
        try:
            if grace_s and _signal(process.pid, signal.SIGTERM):
                await exited(process, grace_s)
        finally:
            kill_group(process.pid)
        await exited(process, 1)


async def _trim(logs: set[IOBase]) -> None:
    """Only a log's end is ever quoted. The writer keeps its offset, so what is cut away becomes a hole."""
    while logs:
        await asyncio.sleep(_TRIM_S)
        for log in logs:
            if not log.closed and os.fstat(log.fileno()).st_blocks * 512 > MOST_OUTPUT_BYTES:
                os.ftruncate(log.fileno(), 0)


async def exited(process: asyncio.subprocess.Process, within_s: float | None = None) -> bool:
    """`process.wait()` would also wait for every descendant that holds one of its pipes."""
    with suppress(TimeoutError):
        async with asyncio.timeout(within_s):
            while process.returncode is None:
                await asyncio.sleep(_POLL_S)
    return process.returncode is not None


async def run_shell(command: str, cwd: Path, env: Mapping[str, str]) -> Finished:
    """What the command leaves running, such as a server that it restarted, lives until the run ends."""
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        process = await _start(["/bin/sh", "-c", command], cwd, env, {"stdout": stdout, "stderr": stderr})
        ending = asyncio.ensure_future(process.wait())
        try:
            while not ending.done():
                await asyncio.wait([ending], timeout=_POLL_S)
                if any(os.fstat(log.fileno()).st_size > MOST_OUTPUT_BYTES for log in (stdout, stderr)):
                    raise DeskCertError(
                        f"`{command}` wrote more than {MOST_OUTPUT_BYTES >> 20} MiB. Have it write less, "
                        "such as a checksum of its output."
                    )
        finally:
            if process.returncode is None or not _signal(process.pid, 0):
                kill_group(process.pid)
        stdout.seek(0)
        return Finished(
            ending.result(), stdout.read(MOST_OUTPUT_BYTES), last_words(stderr) or last_words(stdout)
        )


def last_words(log: IO[bytes]) -> str:
    """Whole lines only, since half of a secret would not be recognised as one.

    A child inherits variables that the suite knows nothing of, so those named like a secret are hidden.
    """
    size = os.fstat(log.fileno()).st_size
    start = max(0, size - _QUOTED_BYTES)
    lines = os.pread(log.fileno(), _QUOTED_BYTES, start).decode(errors="replace").strip().splitlines()
    said = "\n".join(lines[1 if start else 0 :][-_QUOTED_LINES:])
    return said and hiding(in_variables(os.environ)).text(said)


async def _start(
    command: Sequence[str], cwd: Path, env: Mapping[str, str], streams: dict[str, Any]
) -> asyncio.subprocess.Process:
    process = await asyncio.create_subprocess_exec(
        *command, cwd=cwd, env=env, start_new_session=True, **{"stdin": subprocess.DEVNULL, **streams}
    )
    adopt(process.pid)
    return process


def _signal(group: int, number: int) -> bool:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)
        return True
    return False


def _tell_watchdog() -> None:
    with suppress(BrokenPipeError):
        _watchdog().write(" ".join(map(str, _groups)).encode() + b"\n")


@cache
def _watchdog() -> IO[bytes]:
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG],
        stdin=subprocess.PIPE,
        stdout=quiet,
        stderr=quiet,
        bufsize=0,
        env={},
        start_new_session=True,
    )
    atexit.register(process.communicate)
    assert process.stdin
    return process.stdin
