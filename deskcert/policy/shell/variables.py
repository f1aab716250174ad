"""Which variables an agent may set."""

import re

# These choose what a name runs, name a program for another to start, or are evaluated by bash itself.
_STEERING = re.compile(
    r"""
    _.* | \w*PATH | (LD|GIT|BASH|HIST|COMP|READLINE|PROMPT|SSH|SUDO|PERL5?|RUBY|NODE)_\w*
    | (BASH|HIST|LESS|PYTHON|VIM|PERL5|MAIL|SHELL|XDG|FUNC|MAKE|POSIXLY)\w* | COMPREPLY | COPROC | MAPFILE
    | \w*(PAGER|EDITOR|VISUAL|BROWSER|OPTS?|OPTIONS|RC|INIT|IGNORE|COMMAND|RSH|_CONFIG\w*)
    | PS\d | ENV | HOME | (OLD)?PWD | S?RANDOM | OPTIND | \w*SECONDS | LINENO | E?UID | PPID | TMOUT
    | DIRSTACK | GROUPS | PIPESTATUS
    """,
    re.VERBOSE,
)


def doubt_about_setting(name: str) -> str | None:
    plain = re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)
    return None if name == "_" or (plain and not _STEERING.fullmatch(name)) else f"a change to {name}"
