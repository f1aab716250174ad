"""Exits 0 if the browser that DeskCert would choose starts."""

import os
import shutil

from playwright.sync_api import sync_playwright

NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")

with sync_playwright() as playwright:
    on_path = next(filter(None, map(shutil.which, NAMES)), None)
    playwright.chromium.launch(executable_path=os.environ.get("DESKCERT_BROWSER") or on_path).close()
