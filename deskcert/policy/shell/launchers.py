"""Commands that run other commands: finding those, or else doubting the whole."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from deskcert.model.facts import Call
from deskcert.policy.shell.builtins import doubt_about_builtin
from deskcert.policy.shell.lines import Line, read_line
from deskcert.policy.shell.variables import doubt_about_setting

SHELLS = ("bash", "sh", "dash", "ash", "rbash", "zsh", "ksh", "mksh", "fish", "csh", "tcsh")

# What may stand before the command, over words that each end in NUL.
_ONE = r"[^\0]*\0"
_PREFIXES = {
    "env": rf"(-i?\0|--ignore-environment\0|-u\0?[^\0]+\0)*(--\0)?([^\0=-][^\0=]*={_ONE})*",
    "xargs": rf"(-[0rtx]+\0|--(null|no-run-if-empty|verbose)\0|-[0rtx]*[nLPsdIE]\0?[^\0]+\0|-i{_ONE})*",
    "nice": r"(-n\0?-?\d+\0|-\d+\0)?",
    "timeout": r"(-[sk]\0?\w+\0|--(foreground|preserve-status|signal=\w+|kill-after=\w+)\0)*[\d.]+[smhd]?\0",
    "stdbuf": r"(-[ioe]\0?\w+\0)*",
    "setsid": r"(-[fw]\0|--(fork|wait)\0)*",
    "time": r"(-[pv]\0)*",
    "sudo": r"(-[nE]\0|-u\0\w+\0)*",
    "command": r"(-p\0)?",
    **dict.fromkeys(("nohup", "doas", "busybox", "exec", "builtin"), ""),
}
_OPAQUE = re.compile(
    r"su|runuser|chroot|nsenter|unshare|flock|script|[sl]trace|ionice|taskset|chrt|parallel|tmux|screen"
)
_AWK = re.compile(r"[gmn]?awk")
_RUNS_ITS_ARGUMENT = {
    "sed": r"(^|[;{}\n])\s*([\d$,]*|/[^/]*/)!?\s*e(\s|;|$)"
    r"|(^|[;{\s\d$/])s(?P<mark>[^\w\s])((\\.|(?!(?P=mark))[^\\])*(?P=mark)){2}[gpiImM\d]*e",
    "sort": r"^--com",
    "split": r"^--fil",
    "tar": r"^--(to-c|use-c|checkpoint-a|rsh|info-s|new-v)|^-[a-zA-Z]*[IF]",
    "rg": r"^--pre(=|$)",
    "zip": r"^(-TT|--unzip-c)",
    "git": r"(^|=)!|^(--exec|--upload-pack|--receive-pack)|^core\.(pager|editor|sshCommand|fsmonitor)",
}
_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_DEEPEST = 20


@dataclass
class Launched:
    """Every program that a line would run, and what in it cannot be judged."""

    calls: list[Call] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    def add_line(self, line: Line) -> None:
        self.doubts += line.doubts
        for words, whole in line.commands:
            self.add(Call(words=words, unexpanded=not whole))

    def add(self, call: Call, depth: int = 0) -> None:
        """The call, and all that it would start."""
        self.calls.append(call)
        name, arguments = PurePosixPath(call.words[0]).name, call.words[1:]
        if depth > _DEEPEST:
            self.doubts.append("such deep nesting")
            return
        if not call.unexpanded and (doubt := doubt_about_builtin(call.words)):
            self.doubts.append(doubt)
        if call.open_ended and (name in _PREFIXES or name == "find"):
            self.doubts.append(f"{name} with arguments that another program supplies")
        if name in _PREFIXES:
            self._prefixed(name, call, depth)
        elif name == "find":
            self._found(call, depth)
        elif name in SHELLS or name in ("eval", "watch"):
            self.doubts.append(f"what {name} would run. Enter the commands at this prompt")
            self.add_line(read_line(_script_of(name, arguments)))
        elif _AWK.fullmatch(name):
            self._awk(arguments)
        elif _OPAQUE.fullmatch(name) or (
            name in _RUNS_ITS_ARGUMENT and any(re.search(_RUNS_ITS_ARGUMENT[name], a) for a in arguments)
        ):
            self.doubts.append(f"what {name} would run")

    def _prefixed(self, name: str, call: Call, depth: int) -> None:
        if name == "command" and call.words[1:2] in (("-v",), ("-V",)):
            return
        own = re.match(_PREFIXES[name], "".join(f"{word}\0" for word in call.words[1:]))
        count = 1 + (own[0].count("\0") if own else 0)
        options, inner = call.words[1:count], call.words[count:]
        if not inner:
            return
        if not own or inner[0].startswith("-") or "=" in inner[0]:
            self.doubts.append(f"{name} with these options")
            return
        if name == "env":
            assigned = (option.partition("=")[0] for option in options if "=" in option)
            self.doubts += filter(None, map(doubt_about_setting, assigned))
        if name == "xargs" and (mark := re.search(r"-\w*?[Ii]\0?([^\0]*)\0", own[0])):
            inner = self._before(mark[1] or "{}", inner)
        if inner:
            self.add(Call(words=inner, unexpanded=call.unexpanded, open_ended=name == "xargs"), depth + 1)

    def _found(self, call: Call, depth: int) -> None:
        for at, word in enumerate(call.words, 1):
            if word in _FIND_ACTIONS and (rest := call.words[at:]):
                inner = self._before("{}", rest[: rest.index(";")] if ";" in rest else rest)
                if inner and word.endswith("dir") and "/" in inner[0]:
                    self.doubts.append(f"which program find's {word} would run")
                if inner:
                    self.add(Call(words=inner, open_ended=True), depth + 1)

    def _before(self, mark: str, words: Sequence[str]) -> tuple[str, ...]:
        """Without what follows the first word that is just a file's name filled in."""
        if words and mark in words[0]:
            self.doubts.append("a command whose name another program supplies")
            return ()
        return tuple(words[: words.index(mark)] if mark in words else words)

    def _awk(self, arguments: Sequence[str]) -> None:
        for program in arguments:
            for script in re.findall(r'system\s*\(\s*"([^"]*)"', program):
                self.add_line(read_line(script))
            without_strings = re.sub(r'"(?:[^"\\]|\\.)*"', '""', program)
            if re.search(r"\bsystem\s*\(|\|&?\s*getline|\bprintf?\b[^;}]*(?<!\|)\|(?!\|)", without_strings):
                self.doubts.append("the commands that awk would run")


def _script_of(name: str, arguments: Sequence[str]) -> str:
    if name == "eval":
        return " ".join(arguments)
    if name == "watch":
        return re.sub(r"^(-n ?[\d.]+ |-\S+ )*", "", " ".join(arguments))
    after = [at for at, argument in enumerate(arguments[:-1], 1) if re.fullmatch(r"-[a-z]*c[a-z]*", argument)]
    return arguments[after[0]] if after else ""
