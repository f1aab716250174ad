"""The shell's own commands, few of which leave it as it was."""

import re
from collections.abc import Sequence

from deskcert.policy.shell.variables import doubt_about_setting

# With the options that each may have. echo, printf and test run as programs: bash's own evaluate names.
RUN_BY_THE_SHELL = {
    "cd": "-[LP-]?",
    "pwd": "-[LP]",
    "export": "-p",
    "unset": "-v",
    "read": "-r",
    "history": "-c",
    "jobs": "-[lp]",
    "type": "-[atpP]+",
    "kill": r"-\w+",
    "command": "-[vV]",
    **dict.fromkeys(("exit", "wait", "umask", "help"), ""),
    **dict.fromkeys(("true", "false", ":"), ".*"),
}
_NEVER = re.compile(
    r"\.|source|exec|builtin|alias|unalias|trap|set|shopt|enable|bind|complete|compgen|declare|typeset|local"
    r"|readonly|let|mapfile|readarray|getopts|hash|fc|coproc|fg|bg|disown|pushd|popd|ulimit"
)


def doubt_about_builtin(words: Sequence[str]) -> str | None:
    name, *arguments = words
    if _NEVER.fullmatch(name) or (name == "command" and arguments[:1] not in (["-v"], ["-V"])):
        return f"the builtin {name}"
    if name not in RUN_BY_THE_SHELL:
        return None
    for argument in arguments:
        if argument.startswith("-"):
            if not re.fullmatch(RUN_BY_THE_SHELL[name], argument):
                return f"{name} {argument}"
        elif name in ("export", "unset", "read"):
            variable = argument.partition("=")[0] if name == "export" else argument
            if doubt := doubt_about_setting(variable):
                return doubt
    return None
