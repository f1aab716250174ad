"""DeskCert's end of shell.bash: puts each of the shell's questions to the guard, and answers in bash."""

import asyncio
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from shlex import join

from deskcert.model.decision import Decision
from deskcert.model.facts import Call, CommandLine
from deskcert.policy.shell.builtins import RUN_BY_THE_SHELL
from deskcert.policy.shell.launchers import Launched
from deskcert.policy.shell.lines import read_line
from deskcert.policy.shell.words import quoted
from deskcert.surfaces.protocol import Guard
from deskcert.surfaces.terminal.workspace import Workspace

_CANNOT_RUN, _NOT_FOUND = 126, 127


class ShellBridge:
    """Answers the shell when it asks whether a line, a command or a redirection may run."""

    def __init__(self, folder: Path, workspace: Workspace, guard: Guard) -> None:
        self.folder = folder
        self.questions = folder / "questions"
        """The only part that the shell may write to."""
        self.shell = folder / "bash"
        self.at_prompt = False
        self.asked = 0
        self.denial: Decision | None = None
        self.held: tuple[str, str, list[str], Path] | None = None
        """The question of a line that waits at the confirmation gate. The shell waits with it."""
        self._workspace = workspace
        self._guard = guard
        self._rung = b""

    def install(self, bash: str, home: Path) -> str:
        """Returns the shell's script, which is also saved as the program for $SHELL."""
        self.questions.mkdir(parents=True)
        (self.folder / "answers").mkdir()
        for name in ("bell", "silence"):
            os.mkfifo(self.questions / name)
        places = {"gate": self.folder, "home": home, "workspace": self._workspace.path}
        script = "".join(f"__{name}={quoted(str(path))}\n" for name, path in places.items())
        script += files(__package__).joinpath("shell.bash").read_text()
        self.shell.write_text(f"#!{bash} -p\n{script}")
        self.shell.chmod(0o755)
        return script

    @contextmanager
    def answering(self) -> Iterator[None]:
        bell = os.open(self.questions / "bell", os.O_RDWR | os.O_NONBLOCK)
        asyncio.get_running_loop().add_reader(bell, self._hear, bell)
        try:
            yield
        finally:
            asyncio.get_running_loop().remove_reader(bell)
            os.close(bell)

    def resume(self) -> None:
        """Judges the held line again, now that it has its approval."""
        if held := self.held:
            self.held = None
            self._reply(*held)

    def release(self) -> None:
        """Refuses the held line, if there is one."""
        if held := self.held:
            self.held = None
            self._write(held[0], f"__say 'blocked: it was not approved' {_CANNOT_RUN}")

    def permits(
        self, text: str, launched: Launched, cwd: Path, outside: tuple[str, ...] = (), *, running: bool = True
    ) -> bool:
        calls = tuple(self._workspace.identified(call, cwd) for call in launched.calls)
        doubt = next(iter(launched.doubts), None)
        decision = self._guard.permit_command(
            CommandLine(text=text, calls=calls, outside=outside, doubt=doubt, running=running)
        )
        if not decision.allowed:
            self.denial = decision
        return decision.allowed

    def _hear(self, bell: int) -> None:
        *names, self._rung = (self._rung + os.read(bell, 4096)).split(b"\n")
        for name in (name.decode() for name in names if re.fullmatch(rb"\d+-\d+", name)):
            self.asked += 1
            question = self.questions / name
            # A question that cannot be read gets no answer, and so nothing runs.
            with suppress(OSError, ValueError):
                if not question.is_symlink() and question.is_file():
                    cwd, kind, *words = question.read_bytes().decode(errors="replace").split("\0")[:-1]
                    question.unlink()
                    self._reply(name, kind, words, Path("/", cwd.removesuffix("\n")))

    def _reply(self, name: str, kind: str, words: list[str], cwd: Path) -> None:
        earlier, answer = self.denial, self._answer(kind, words, cwd)
        if self.denial and self.denial is not earlier and self.denial.outcome == "pending":
            self.held = name, kind, words, cwd
        else:
            self._write(name, answer)

    def _write(self, name: str, answer: str) -> None:
        draft = self.folder / "draft"
        draft.write_bytes(answer.encode())
        draft.rename(self.folder / "answers" / name)

    def _answer(self, kind: str, words: list[str], cwd: Path) -> str:
        match kind, words:
            case "prompt", _:
                self.at_prompt = True
            case (("line" | "escape"), [text]):
                self.at_prompt = False
                return self._line(text, cwd)
            case "run", [_, *_]:
                return self._run(words, cwd)
            case "target", [target]:
                return self._target(target, cwd)
        return "false"

    def _line(self, text: str, cwd: Path) -> str:
        """Empty asks for more. Judging the whole first keeps its harmless start from running."""
        line = read_line(text)
        if line.unfinished:
            return ""
        launched = Launched()
        launched.add_line(line)
        # After a cd, or a command that makes a link, only the running shell knows where a path leads.
        moves = any(words[0] == "cd" for words, _ in line.commands)
        targets = [target for target in line.targets if target.startswith("/") or not moves]
        opened = [self._workspace.file_for(target, cwd) for target in targets]
        if moves:
            launched.calls = [call for call in launched.calls if not re.match(r"[^/]+/", call.words[0])]
        outside = tuple(path for path, is_outside in opened if is_outside)
        if text.strip() and not self.permits(text, launched, cwd, outside, running=False):
            return self._refusal()
        return line.script if line.script.strip() else ":"

    def _run(self, words: list[str], cwd: Path) -> str:
        launched = Launched()
        launched.add(Call(words=tuple(words)))
        if not self.permits(join(words), launched, cwd):
            return self._refusal()
        name, *arguments = map(quoted, words)
        if words[0] in RUN_BY_THE_SHELL:
            return " ".join(["builtin", name, *arguments])
        if program := self._workspace.program_for(words[0], cwd):
            return " ".join(["__launch", name, quoted(program), *arguments])
        return f"__say {quoted(f'bash: {words[0]}: command not found')} {_NOT_FOUND}"

    def _target(self, target: str, cwd: Path) -> str:
        path, is_outside = self._workspace.file_for(target, cwd)
        # The shell would drop a line break from the end of the answer, and open another file.
        launched = Launched(doubts=["a line break in a file's name"] if "\n" in path else [])
        outside = (path,) if is_outside else ()
        if (outside or launched.doubts) and not self.permits(f"> {target}", launched, cwd, outside):
            return self._refusal()
        return f"printf %s {quoted(path)}"

    def _refusal(self) -> str:
        reason = self.denial.reason if self.denial else ""
        shown = "".join(character if character.isprintable() else " " for character in reason)
        return f"__say {quoted(f'blocked: {shown}')} {_CANNOT_RUN}"
