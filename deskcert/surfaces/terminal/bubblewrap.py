"""Bubblewrap: a view of the machine with its programs, the workspace, and no network."""

import shutil
import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_ISOLATED = ("--unshare-all", "--die-with-parent", "--cap-drop", "ALL")
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix/store")
# What the programs of a folder on PATH need from beside it. The rest may be somebody's home.
_BESIDE_PROGRAMS = ("lib", "lib64", "libexec", "versions", "pyvenv.cfg")


@cache
def obstacle() -> str | None:
    """Why nothing can be confined here, if that is so."""
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    tried = subprocess.run([*confined([], [], []), "/bin/sh", "-c", ":"], capture_output=True, text=True)
    return f"bubblewrap cannot start here ({tried.stderr.strip()})" if tried.returncode else None


def confined(search_path: Iterable[str], readable: Iterable[Path], writable: Iterable[Path]) -> list[str]:
    """What to put before a command. Every path is the same inside as outside."""
    folders = [Path(folder) for folder in search_path]
    beside = [folder.parent / name for folder in folders for name in _BESIDE_PROGRAMS]
    shown = {*map(Path, (*_SYSTEM, sys.prefix, sys.base_prefix)), *folders, *beside, *readable}
    command = [shutil.which("bwrap") or "bwrap", *_ISOLATED, "--proc", "/proc", "--dev", "/dev"]
    command += ["--tmpfs", "/tmp"]
    for path in sorted(shown):
        if not any(parent in shown for parent in path.parents):
            command += ["--ro-bind-try", str(path), str(path)]
    for path in writable:
        command += ["--bind", str(path), str(path)]
    return [*command, "--"]
