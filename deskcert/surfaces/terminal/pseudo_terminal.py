"""The pseudo-terminal, the program on it and the screen that it shows."""

import asyncio
import fcntl
import os
import signal
import sys
import termios
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ptyprocess import PtyProcess

from deskcert.surfaces.terminal import supervisor
from deskcert.surfaces.terminal.process_state import Process, processes_under
from deskcert.surfaces.terminal.screen import COLUMNS, ROWS, Screen

_POLL_S = 0.008
_STILL_POLLS = 3
_SILENCE_S = 1
_SWEEP_S = 10
_TIOCGPTPEER = 0x5441


class PseudoTerminal:
    """A pseudo-terminal with a program running on it."""

    def __init__(self, command: Sequence[str], cwd: Path, env: Mapping[str, str]) -> None:
        self.screen = Screen(self.write)
        self._outputs = 0
        kept = [sys.executable, "-IS", supervisor.__file__, *command]
        self._process = PtyProcess.spawn(kept, cwd=str(cwd), env=env, dimensions=(ROWS, COLUMNS))
        self._process.delayafterclose = 0
        self._fd: int = self._process.fd
        os.set_blocking(self._fd, False)
        os.set_inheritable(self._fd, False)
        # The program's end, where it shows which keys are still unread.
        self._peer = fcntl.ioctl(self._fd, _TIOCGPTPEER, os.O_RDWR | os.O_NOCTTY | os.O_CLOEXEC)
        self._unsent = b""
        asyncio.get_running_loop().add_reader(self._fd, self._read)

    @property
    def exit_code(self) -> int | None:
        return None if self._process.isalive() else self._process.exitstatus or 0

    @property
    def processes(self) -> list[Process]:
        return processes_under(self._process.pid)

    @property
    def takes_single_keys(self) -> bool:
        return not termios.tcgetattr(self._fd)[3] & termios.ICANON

    @property
    def hides_input(self) -> bool:
        """A whole line is read and not echoed, as a password is."""
        return bool(termios.tcgetattr(self._fd)[3] & (termios.ICANON | termios.ECHO) == termios.ICANON)

    @property
    def has_unread_keys(self) -> bool:
        with suppress(OSError):
            return bool(self._unsent) or any(fcntl.ioctl(self._peer, termios.FIONREAD, bytes(4)))
        return False

    @property
    def is_listening(self) -> bool:
        return not self.has_unread_keys and any(process.may_be_reading for process in self.processes)

    def write(self, text: str) -> None:
        self._unsent += text.encode(errors="replace")
        with suppress(OSError):
            self._unsent = self._unsent[os.write(self._fd, self._unsent) :]

    def take_back_keys(self) -> None:
        self._unsent = b""
        with suppress(termios.error):
            termios.tcflush(self._peer, termios.TCIFLUSH)

    async def settle(self, within_s: float, progress: Callable[[], object]) -> None:
        """Until the program waits for a key, or for a while has done nothing that shows.

        `progress` changes with what the screen does not show, and is None once there is no use in waiting.
        """
        deadline = time.monotonic() + within_s
        before, still, since = None, 0, time.monotonic()
        while time.monotonic() < deadline and self.exit_code is None:
            self.write("")
            await asyncio.sleep(_POLL_S)
            if progress() is None:
                break
            now = self._outputs, progress()
            # With no process yet, the keeper is still starting.
            if now != before or not (found := self.processes) or any(process.working for process in found):
                before, still, since = now, 0, time.monotonic()
                continue
            still += 1
            if (still >= _STILL_POLLS and self.is_listening) or time.monotonic() - since > _SILENCE_S:
                return
        self._read()

    async def stop(self) -> None:
        if self._process.isalive():
            self._process.kill(signal.SIGTERM)
        with suppress(TimeoutError):
            async with asyncio.timeout(_SWEEP_S):
                while self._process.isalive():
                    await asyncio.sleep(_POLL_S)

    def close(self) -> None:
        asyncio.get_running_loop().remove_reader(self._fd)
        os.close(self._peer)
        self._process.close()

    def _read(self) -> None:
        with suppress(OSError):
            self.screen.feed(os.read(self._fd, 4096))
            self._outputs += 1
