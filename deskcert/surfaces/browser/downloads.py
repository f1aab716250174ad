"""Files that the browser saves. They land in the trial's own folder, and nowhere else."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from playwright.async_api import Download as PageDownload
from playwright.async_api import Error as PlaywrightError

from deskcert.surfaces.protocol import Download, StepError

LARGEST_DOWNLOAD = 256 * 1024 * 1024
_START_S = 1.0
_FINISH_S = 30


class Downloads:
    def __init__(self) -> None:
        self.saved: list[Download] = []
        self._max_bytes = LARGEST_DOWNLOAD
        self._name: str | None = None
        self._failure: str | None = None
        self._saving: set[asyncio.Task[None]] = set()
        self._expected_until = 0.0
        self._seen = 0

    @property
    def byte_limit(self) -> int:
        """One byte more than may be kept shows that a file was too large."""
        return self._max_bytes + 1

    def prepare(self, name: str | None = None, max_bytes: int | None = None) -> None:
        """Sets the terms for what the next action downloads."""
        self._name, self._failure, self._seen = name, None, len(self.saved)
        self._max_bytes = LARGEST_DOWNLOAD if max_bytes is None else min(max_bytes, LARGEST_DOWNLOAD)

    def expect(self) -> None:
        """The proxy saw an attachment, and Playwright is about to report it."""
        self._expected_until = time.monotonic() + _START_S

    def begin(self, download: PageDownload) -> None:
        self._expected_until = 0
        task = asyncio.ensure_future(self._save(download))
        self._saving.add(task)
        task.add_done_callback(self._saving.discard)

    async def finish(self, *, required_within_s: float | None = None) -> list[Download]:
        """Waits for what the action began, and returns it."""
        deadline = time.monotonic() + (required_within_s or 0)
        while self._saving or time.monotonic() < max(self._expected_until, 0 if self._ended else deadline):
            await asyncio.sleep(0.005)
        if self._failure:
            raise StepError(self._failure)
        if required_within_s is not None and not self._ended:
            raise StepError("no download began")
        return self.saved[self._seen :]

    def abandon(self) -> None:
        for task in self._saving:
            task.cancel()

    @property
    def _ended(self) -> bool:
        return bool(self._failure) or len(self.saved) > self._seen

    async def _save(self, download: PageDownload) -> None:
        name, limit = self._name or download.suggested_filename, self._max_bytes
        try:
            async with asyncio.timeout(_FINISH_S):
                path = Path(await download.path())
            if path.stat().st_size <= limit:
                return self.saved.append(Download(name, path))
            self._failure = f"{name} is larger than {limit} bytes"
        except TimeoutError:
            self._failure = f"{name} did not finish within {_FINISH_S} s"
        except PlaywrightError:
            self._failure = f"{name} broke off, or is larger than {limit} bytes"
        with suppress(PlaywrightError):
            await download.cancel()
            await download.delete()
        return None
