"""What the terminal's processes are doing, as /proc tells it."""

import re
from contextlib import suppress
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from deskcert.policy.shell.launchers import SHELLS

# Where the kernel parks a process that waits for something other than a key.
_NOT_FOR_INPUT = re.compile(r"nanosleep|do_wait$|kernel_wait|pipe_|sig|futex|pause")


class Process(NamedTuple):
    """One process of the terminal, and whether it is working or waiting for input."""

    words: tuple[str, ...]
    working: bool
    may_be_reading: bool
    reads_terminal: bool

    @property
    def is_interactive_shell(self) -> bool:
        return self.reads_terminal and self.may_be_reading and is_bare_shell(self.words)


def is_bare_shell(words: tuple[str, ...]) -> bool:
    """With neither a script nor -c, it takes its commands from the terminal."""
    if not words or PurePosixPath(words[0]).name.lstrip("-") not in SHELLS:
        return False
    rest = re.sub(r"--(rcfile|init-file) \S+|[-+][oO] \S+", "", " ".join(words[1:])).split()
    options = [*takewhile(re.compile(r"[-+].*").fullmatch, rest)]
    letters = "".join(option for option in options if not option.startswith("--"))
    script = rest[len(options) :][:1]
    return "c" not in letters and ("s" in letters or not script or script[0].startswith("/dev/"))


def processes_under(pid: int) -> list[Process]:
    found, waiting = [], _children(pid)
    for child in waiting:
        waiting += _children(child)
        with suppress(OSError):
            found.append(_process(Path(f"/proc/{child}")))
    return found


def _children(pid: int) -> list[int]:
    with suppress(OSError):
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        return [int(child) for listed in lists for child in listed.read_text().split()]
    return []


def _process(folder: Path) -> Process:
    state = (folder / "stat").read_bytes().rpartition(b")")[2].split()[0]
    words = tuple((folder / "cmdline").read_bytes().decode(errors="replace").split("\0")[:-1])
    parked, source = "", ""
    with suppress(OSError):
        parked = (folder / "wchan").read_text()
        source = str((folder / "fd/0").readlink())
    reads_terminal = source.startswith(("/dev/pts/", "/dev/tty", "/dev/console"))
    # Bubblewrap waits for its child in poll().
    reading = state == b"S" and not _NOT_FOR_INPUT.search(parked) and "--die-with-parent" not in words
    # The shell naps on this pipe while it waits for DeskCert's answer, and then goes on by itself.
    napping = source.endswith("/questions/silence")
    return Process(words, napping or state in b"RD", reading and not napping, reads_terminal)
