"""The browsers' temporary files. Playwright's process removes them, unless it is killed."""

import shutil
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from playwright.async_api import Browser
from playwright.async_api import Error as PlaywrightError

# The pipe closes however DeskCert ends.
_REMOVE_AT_EXIT = 'read -r _; rm -rf -- "$0"'
_PROFILE_FLAG = "--user-data-dir="


class TemporaryFiles:
    """The profiles and downloads of a run's browsers."""

    def __init__(self) -> None:
        self._artifacts: Path | None = None
        self._removals = ExitStack()

    def artifacts(self) -> Path:
        """The folder for downloads. Playwright does not say where it would put its own."""
        if not self._artifacts:
            self._artifacts = Path(tempfile.mkdtemp(prefix="deskcert-browser-"))
            quiet = subprocess.DEVNULL
            command = ["/bin/sh", "-c", _REMOVE_AT_EXIT, str(self._artifacts)]
            self._removals.enter_context(
                subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
                )
            )
        return self._artifacts

    async def track_profile(self, browser: Browser) -> None:
        # A browser that has died already shows it at its first use.
        with suppress(PlaywrightError):
            cdp = await browser.new_browser_cdp_session()
            for flag in (await cdp.send("Browser.getBrowserCommandLine"))["arguments"]:
                profile = Path(flag.removeprefix(_PROFILE_FLAG))
                # A wrapper script may name a profile of the user's.
                if flag.startswith(_PROFILE_FLAG) and profile.name.startswith("playwright_"):
                    self._removals.callback(shutil.rmtree, profile, ignore_errors=True)
            await cdp.detach()

    def remove(self) -> None:
        self._removals.close()
