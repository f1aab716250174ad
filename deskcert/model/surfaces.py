"""The suite's keys for surfaces other than the browser."""

from typing import Literal

from msgspec import Struct

SurfaceName = Literal["browser", "terminal", "desktop", "remote_desktop"]


class Terminal(Struct, frozen=True, kw_only=True):
    command: str = "bash"
    allowed_commands: tuple[str, ...] = ()
    workspace: str | None = None
    """A folder, relative to the suite, of which each trial gets a copy. Unset, it is empty."""
    require_sandbox: bool = True


class Desktop(Struct, frozen=True, kw_only=True):
    vnc: str | None = None
    password: str | None = None
    command: str | None = None
