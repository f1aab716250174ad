"""The Makefile's set-up of a browser."""

import subprocess
import sys

from tests.support.cli import REPOSITORY, environment
from tests.support.server import Server


def test_a_failed_download_falls_back_without_a_stack_trace(tmp_path):
    (tmp_path / ".venv").symlink_to(sys.prefix)
    (tmp_path / "scripts").symlink_to(REPOSITORY / "scripts")
    with Server() as mirror:
        given = {
            # With no apt-get and no browser on the path, the fallback ends with its advice.
            "PATH": str(tmp_path),
            "DESKCERT_BROWSER": "",
            "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path / "browsers"),
            "PLAYWRIGHT_DOWNLOAD_HOST": mirror.origin,
            "PLAYWRIGHT_CHROMIUM_DOWNLOAD_HOST": mirror.origin,
            "no_proxy": "*",
        }
        command = ["scripts/setup.sh", "browser"]
        done = subprocess.run(command, cwd=tmp_path, env=environment(given), capture_output=True, text=True)
    assert mirror.arrivals()
    assert (done.stdout + done.stderr).splitlines() == [
        "Downloading Playwright's Chromium",
        "The download failed, so the system's package will be used.",
        "No browser could be installed. Install Chromium, or set DESKCERT_BROWSER to its path.",
    ]
