"""Gives each trial a desktop: the user's own, or a new display with the app on it."""

import asyncio
import shutil
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from deskcert.model.errors import DeskCertError
from deskcert.model.suite import Desktop, Suite, Task
from deskcert.policy.rules import Rules
from deskcert.surfaces.desktop import display, ocr
from deskcert.surfaces.desktop.keysyms import keysyms_of
from deskcert.surfaces.desktop.session import DesktopSession
from deskcert.surfaces.desktop.vnc import connect
from deskcert.surfaces.plain_text import check_keys
from deskcert.surfaces.protocol import Guard

# A remote desktop has one pointer and one keyboard, however many workers there are.
_in_use: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)


class DesktopSurface:
    """The surface of `desktop` and `remote_desktop` tasks."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        _require(ocr.PROGRAM, "tesseract-ocr")
        self._environ = environ
        self._ocr = ocr.Ocr(environ)

    @asynccontextmanager
    async def session(self, guard: Guard, task: Task, suite: Suite) -> AsyncIterator[DesktopSession]:
        settings, own = task.desktop or Desktop(), None
        check_keys(suite, "desktop", keysyms_of)
        async with AsyncExitStack() as stack:
            if settings.vnc:
                await stack.enter_async_context(_in_use[settings.vnc])
                connection = await stack.enter_async_context(connect(settings.vnc, settings.password))
            else:
                _require(display.SERVER, "tigervnc-standalone-server")
                opened = display.open_display(settings.command or "", Path(suite.root), self._environ)
                own = await stack.enter_async_context(opened)
                connection = await stack.enter_async_context(connect(own.socket, None))
            session = DesktopSession(connection, own, self._ocr, guard, Rules(task, suite.operations))
            await session.await_app()
            stack.callback(session.keep_recording)
            yield session


def _require(program: str, package: str) -> None:
    if not shutil.which(program):
        raise DeskCertError(f"A desktop needs {program}. Install it: on Debian, apt-get install {package}.")
