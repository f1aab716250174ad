"""A trial's time limit."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from deskcert.model.errors import DeskCertError


class Deadline:
    """A timeout that can be paused."""

    def __init__(self) -> None:
        self._timeout: asyncio.Timeout | None = None

    def after(self, seconds: float) -> asyncio.Timeout:
        self._timeout = asyncio.timeout(seconds)
        return self._timeout

    @contextmanager
    def paused(self) -> Iterator[None]:
        """The time that a person takes to answer is not the agent's."""
        assert self._timeout
        now = asyncio.get_running_loop().time
        left = (self._timeout.when() or 0) - now()
        self._timeout.reschedule(None)
        try:
            yield
        finally:
            self._timeout.reschedule(now() + left)


@asynccontextmanager
async def within(seconds: float, what: str) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise DeskCertError(f"{what} took more than {seconds:g} s. The page or the app is stuck.") from None
