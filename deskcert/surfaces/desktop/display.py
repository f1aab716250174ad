"""A virtual display for one trial, with the suite's app on it."""

import asyncio
import os
import struct
import sys
import tempfile
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import IO

from deskcert.model.errors import DeskCertError
from deskcert.processes import child, last_words

SERVER = "Xtigervnc"
_OPTIONS = (
    *("-geometry", "1280x800", "-depth", "24", "-displayfd", "1", "-nolisten", "tcp", "-s", "0"),
    # No port at all: only a socket in the trial's private folder.
    *("-rfbport", "-1", "-SecurityTypes", "None"),
    *("-AcceptCutText=0", "-SendCutText=0", "-SetPrimary=0", "-SendPrimary=0"),
)
# With these, an app would open its window or keep its settings on the user's own desktop.
_OF_THE_USER_S_DESKTOP = ("WAYLAND_", "DBUS_", "XDG_", "SESSION_MANAGER", "GDK_BACKEND", "QT_QPA_PLATFORM")
_GRACE_S = 2
_STARTING_S = 60


class Display:
    """A running virtual display, and the app on it."""

    def __init__(self, socket: Path, workspace: Path, app: Process, log: IO[bytes]) -> None:
        self.socket = socket
        self.variables = {"DESKCERT_WORKSPACE": str(workspace)}
        self._app = app
        self._log = log

    @property
    def death(self) -> str | None:
        """A command that exits 0 was closed by the agent, or has left the app running in the background."""
        if not self._app.returncode:
            return None
        return f"desktop.command exited with code {self._app.returncode}.\n{last_words(self._log)}".strip()


@asynccontextmanager
async def open_display(command: str, root: Path, environ: Mapping[str, str]) -> AsyncIterator[Display]:
    async with AsyncExitStack() as stack:
        made = tempfile.TemporaryDirectory(prefix="deskcert-", ignore_cleanup_errors=True)
        folder = Path(stack.enter_context(made))
        socket, cookie, workspace, home = (folder / name for name in ("vnc", "cookie", "workspace", "home"))
        workspace.mkdir()
        home.mkdir()
        cookie.write_bytes(_authority())
        server_log, log = (stack.enter_context((folder / name).open("w+b")) for name in ("x.log", "app.log"))
        env = {name: value for name, value in environ.items() if not name.startswith(_OF_THE_USER_S_DESKTOP)}
        start = [SERVER, *_OPTIONS, "-auth", str(cookie), "-rfbunixpath", str(socket)]
        server = await stack.enter_async_context(
            child(start, folder, env, grace_s=_GRACE_S, stdout=PIPE, stderr=server_log)
        )
        env |= {
            "DISPLAY": await _name_of(server, server_log),
            "XAUTHORITY": str(cookie),
            "HOME": str(home),
            "DESKCERT_WORKSPACE": str(workspace),
            "DESKCERT_PYTHON": sys.executable,
        }
        app = await stack.enter_async_context(
            child(["/bin/sh", "-c", command], root, env, grace_s=_GRACE_S, stdout=log, stderr=log)
        )
        yield Display(socket, workspace, app, log)


async def _name_of(server: Process, log: IO[bytes]) -> str:
    assert server.stdout
    try:
        return f":{int(await asyncio.wait_for(server.stdout.readline(), _STARTING_S))}"
    except (TimeoutError, ValueError):
        raise DeskCertError(f"{SERVER} did not start. Its last output:\n{last_words(log)}") from None


def _authority() -> bytes:
    """An Xauthority entry for any host and display, without which every local user could connect."""
    fields = (b"", b"", b"MIT-MAGIC-COOKIE-1", os.urandom(16))
    return b"\xff\xff" + b"".join(struct.pack(">H", len(field)) + field for field in fields)
