"""The suite's keys for surfaces other than the browser."""

from typing import Annotated, Literal

from msgspec import Struct

from deskcert.model.keys import ShellCommand, Text, keywords, text_kind

SurfaceName = Annotated[
    Literal["browser", "terminal", "desktop", "remote_desktop"],
    keywords(
        definition="surface",
        description="What the agent operates. desktop is an app that DeskCert starts, "
        "and remote_desktop a VNC server.",
    ),
]
_HostAndPort = Annotated[str, text_kind("hostAndPort", "remote_desktop: the VNC server, as host:port.")]


class Terminal(Struct, frozen=True, kw_only=True):
    """The terminal that the agent types in."""

    command: ShellCommand = "bash"
    """The shell or program to start."""
    allowed_commands: tuple[Text, ...] = ()
    """The commands that the agent may run."""
    workspace: Text | None = None
    """A folder, relative to the suite, of which each trial gets a copy. Unset, it is empty."""
    require_sandbox: bool = True
    """Whether to refuse to run on a machine that has no sandbox."""


class Desktop(Struct, frozen=True, kw_only=True):
    """The desktop that the agent operates."""

    vnc: _HostAndPort | None = None
    password: Text | None = None
    """remote_desktop: the VNC password. Take it from a variable."""
    command: ShellCommand | None = None
    """desktop: the command that starts the app."""
