"""What a shell reports before it runs something."""

from msgspec import Struct


class Call(Struct, frozen=True, kw_only=True):
    """A program or a builtin that is about to be run."""

    words: tuple[str, ...]
    names: tuple[str, ...] = ()
    """What a suite may call this very program: `ls` and `/bin/ls`, but neither for a copy in `./ls`."""
    from_root: tuple[str, ...] = ()
    """The arguments, with those that name a file spelt from the top of the workspace."""
    unexpanded: bool = False
    """More arguments follow, and it will be reported again when the shell knows them."""
    open_ended: bool = False
    """More arguments follow, from xargs or find, and nobody will see them."""


class CommandLine(Struct, frozen=True, kw_only=True):
    """A line that was entered, or one command or redirection of it at the moment that it runs."""

    text: str
    calls: tuple[Call, ...] = ()
    outside: tuple[str, ...] = ()
    """The files out of the workspace that it redirects to or from."""
    doubt: str | None = None
    """What in it cannot be judged, such as `a function`."""
    running: bool = False
    """Its line has been judged and has started, so it is too late to wait for an approval."""
