"""A browser for each trial, with a debugging port for the relay."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

from deskcert.model.suite import Suite, Task
from deskcert.network.proxy import Proxy
from deskcert.surfaces.browser.cdp_relay.session import CdpSession
from deskcert.surfaces.browser.session import BrowserSession
from deskcert.surfaces.browser.surface import BrowserSurface
from deskcert.surfaces.protocol import Guard


class CdpSurface(BrowserSurface):
    """A worker's browser, for an agent that drives it over CDP."""

    front: Proxy | None = None
    session_type = CdpSession
    prepares_ahead = False
    _port = 0

    def _launch_flags(self) -> tuple[str, ...]:
        """The port is chosen at the last moment, since anyone may take it until the browser has."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        return (f"--remote-debugging-port={self._port}",)

    @asynccontextmanager
    async def session(self, guard: Guard, task: Task, suite: Suite) -> AsyncIterator[BrowserSession]:
        try:
            async with super().session(guard, task, suite) as session:
                assert isinstance(session, CdpSession)
                session.browser_url = f"http://127.0.0.1:{self._port}"
                async with session.guarding(self.front) if self.front else nullcontext():
                    yield session
        finally:
            # CDP reaches beyond a context, so nothing of this browser is kept for the next trial.
            await self.close()
