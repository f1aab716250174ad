"""Gives each trial a workspace, a terminal and a program on it."""

import os
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path

from deskcert.model.criteria import Command
from deskcert.model.errors import DeskCertError
from deskcert.model.suite import Suite, Task, Terminal
from deskcert.surfaces.plain_text import check_keys
from deskcert.surfaces.protocol import Guard
from deskcert.surfaces.terminal.bubblewrap import confined, obstacle
from deskcert.surfaces.terminal.keys import sequences_of
from deskcert.surfaces.terminal.process_state import is_bare_shell
from deskcert.surfaces.terminal.pseudo_terminal import PseudoTerminal
from deskcert.surfaces.terminal.session import TerminalSession
from deskcert.surfaces.terminal.shell_bridge import ShellBridge
from deskcert.surfaces.terminal.workspace import Workspace

_SANDBOX_REMEDY = "Install bubblewrap, on a machine that allows user namespaces."
_STOOD_IN_FOR = ("bash", "sh", "dash")
_IDLE_OPTIONS = {"-i", "-l", "--login", "--norc", "--noprofile", "--noediting"}


class TerminalSurface:
    """Opens a terminal for each trial, in a sandbox unless the suite does without."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        # A relative entry would let a file in the workspace stand in for an allowed command.
        folders = environ.get("PATH", os.defpath).split(os.pathsep)
        self._folders = [folder for folder in folders if Path(folder).is_absolute()]
        bash = shutil.which("bash")
        if not bash:
            raise DeskCertError("The terminal surface needs bash 5 or later. Install it.")
        self._bash = bash

    @asynccontextmanager
    async def session(self, guard: Guard, task: Task, suite: Suite) -> AsyncIterator[TerminalSession]:
        settings, root = task.terminal or Terminal(), Path(suite.root)
        _check_probes(settings, task, suite)
        keys = [matcher.key for operation in suite.operations.values() for matcher in operation.keys]
        check_keys(suite, "terminal", sequences_of)
        with tempfile.TemporaryDirectory(prefix="deskcert-", ignore_cleanup_errors=True) as made:
            folder = Path(made).resolve()
            source = root / settings.workspace if settings.workspace else None
            workspace = Workspace(source, folder / "workspace", os.pathsep.join(self._folders))
            workspace.fill()
            # Programs keep their own files, such as .viminfo, out of the way of the invariants.
            home = folder / "home"
            home.mkdir()
            bridge = ShellBridge(folder / "gate", workspace, guard)
            program, needed = self._program(settings, bridge.install(self._bash, home), root, workspace.path)
            writable = [workspace.path, home, bridge.questions]
            prefix = self._confinement(settings, guard, [bridge.folder, *needed], writable)
            # The keeper and bubblewrap ignore these, and the program must not inherit that.
            command = [*prefix, "env", "--default-signal=INT,QUIT", *program]
            with bridge.answering():
                device = PseudoTerminal(command, workspace.path, _environment(workspace, home, bridge))
                try:
                    yield TerminalSession(device, bridge, workspace, guard, settings, keys)
                finally:
                    try:
                        await device.stop()
                    finally:
                        device.close()

    def _program(
        self, settings: Terminal, script: str, root: Path, workspace: Path
    ) -> tuple[list[str], list[Path]]:
        """The command, and the suite's files that it names."""
        words = tuple(settings.command.split())
        if is_bare_shell(words):
            if Path(words[0]).name not in _STOOD_IN_FOR or set(words[1:]) - _IDLE_OPTIONS:
                raise DeskCertError(
                    f"terminal.command: DeskCert can judge plain bash, not `{settings.command}`. Write bash."
                )
            return [self._bash, "--norc", "--noprofile", "+m", "-ic", script, "bash"], []
        needed = []

        def located(word: re.Match[str]) -> str:
            path = root / word[0]
            if os.path.lexists(workspace / word[0]) and not word[0].startswith("/"):
                return word[0]
            if not os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises for a name that is too long)
                return word[0]
            path = path.resolve()
            # Its neighbours may be its modules, but the suite's own folder holds the tasks' answers.
            needed.append(path.parent if root.resolve() in path.parent.parents else path)
            return word[0] if word[0].startswith("/") else shlex.quote(str(path))

        return ["/bin/sh", "-c", re.sub(r"(?<!\S)[\w./-]+(?!\S)", located, settings.command)], needed

    def _confinement(
        self, settings: Terminal, guard: Guard, readable: list[Path], writable: list[Path]
    ) -> list[str]:
        if not (cause := obstacle()):
            return confined(self._folders, readable, writable)
        if settings.require_sandbox:
            raise DeskCertError(
                f"The terminal has no sandbox, since {cause}, so an allowed command could reach this "
                f"machine's files and network. {_SANDBOX_REMEDY} Where that would do no harm, as in a "
                "throwaway container, set terminal.require_sandbox to false."
            )
        guard.note(
            f"The terminal ran without a sandbox, since {cause}. Commands were judged, but those allowed "
            f"could reach this machine's files and network. {_SANDBOX_REMEDY}"
        )
        return []


def _environment(workspace: Workspace, home: Path, bridge: ShellBridge) -> dict[str, str]:
    """Nothing is inherited but PATH, so no secret is."""
    return {
        "PATH": workspace.search_path,
        "HOME": str(home),
        "SHELL": str(bridge.shell),
        "TERM": "linux",
        "LANG": "C.UTF-8",
        "INPUTRC": os.devnull,
        "ESCDELAY": "25",
        "NCURSES_NO_UTF8_ACS": "1",
        "DESKCERT_PYTHON": sys.executable,
    }


def _check_probes(settings: Terminal, task: Task, suite: Suite) -> None:
    """One that looks at the original would hold whatever the agent did."""
    if not settings.workspace or not Path(settings.workspace).name:
        return
    original = re.compile(rf"(?<![\w./-])(\./)?{re.escape(str(Path(settings.workspace)))}(?![\w.-])")
    probes = [criterion.run for criterion in task.success_criteria if isinstance(criterion, Command)]
    for probe in (*probes, *(invariant.command or "" for invariant in suite.invariants)):
        if original.search(probe) and "DESKCERT_WORKSPACE" not in probe:
            raise DeskCertError(
                f"`{probe}` looks at {settings.workspace}, but the agent works in a copy of it. "
                'Write "$DESKCERT_WORKSPACE" in its place.'
            )
