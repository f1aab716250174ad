"""A trial's copy of the workspace, and what the names in a command stand for in it."""

import filecmp
import os
import re
import shutil
import stat
from pathlib import Path

from msgspec.structs import replace

from deskcert.model.errors import DeskCertError
from deskcert.model.facts import Call

_HARMLESS_DEVICES = re.compile(r"/dev/(null|zero|u?random|tty|std(in|out|err)|fd/[012])")


class Workspace:
    """The folder that a trial's shell works in."""

    def __init__(self, source: Path | None, path: Path, search_path: str) -> None:
        self.path = path
        self.search_path = search_path
        self._source = source

    def fill(self) -> None:
        if not self._source:
            self.path.mkdir()
            return
        try:
            shutil.copytree(self._source, self.path, symlinks=True)
        except OSError as error:
            raise DeskCertError(
                f"terminal.workspace: {self._source} cannot be copied: {error}. Name a folder of the suite."
            ) from None
        # A suite may be mounted read-only, and the sandbox has no root who could write anyway.
        self.path.chmod(self.path.stat().st_mode | stat.S_IRWXU)

    def file_for(self, target: str, cwd: Path) -> tuple[str, bool]:
        """What a redirection would open, and whether that is outside."""
        if _HARMLESS_DEVICES.fullmatch(target):
            return target, False
        real = _real(cwd / target)
        return str(real), not real.is_relative_to(self.path)

    def program_for(self, name: str, cwd: Path) -> str | None:
        return str(cwd / name) if "/" in name else shutil.which(name, path=self.search_path)

    def identified(self, call: Call, cwd: Path) -> Call:
        from_root = tuple(self._from_root(argument, cwd) for argument in call.words[1:])
        return replace(call, names=self._names(call.words[0], cwd), from_root=from_root)

    def _names(self, written: str, cwd: Path) -> tuple[str, ...]:
        program = self.program_for(written, cwd)
        if not program:
            return (written,)
        real, name = _real(Path(program)), Path(program).name
        if real.is_relative_to(self.path):
            inside = real.relative_to(self.path)
            # The agent may have written it, or written over it.
            original = self._source and self._source / inside
            same = original and original.is_file() and real.is_file() and filecmp.cmp(original, real, False)
            return (f"./{inside}", *([str(inside)] if inside.parent.name else [])) if same else ()
        twins = [Path(folder, name) for folder in self.search_path.split(os.pathsep)]
        names = [str(twin) for twin in twins if _real(twin) == real]
        usual = shutil.which(name, path=self.search_path)
        names += [name] if usual and _real(Path(usual)) == real else []
        # One file may be several programs, and tell them apart by the name that it is called by.
        return (
            *names,
            *([str(real)] if real.name == name else []),
            *([written] if written[0] == "/" else []),
        )

    def _from_root(self, argument: str, cwd: Path) -> str:
        if not argument or not os.path.lexists(cwd / argument):
            return argument
        real = _real(cwd / argument)
        return str(real.relative_to(self.path) if real.is_relative_to(self.path) else real)


def _real(path: Path) -> Path:
    """Path.resolve raises on a loop of links."""
    return Path(os.path.realpath(path))
