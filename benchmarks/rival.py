"""Runs deskcert-cli on the browser in DESKCERT_BROWSER, for which it has no option."""

import os
from functools import partialmethod

from playwright.async_api import BrowserType

from deskcert.cli import main

BrowserType.launch = partialmethod(BrowserType.launch, executable_path=os.environ["DESKCERT_BROWSER"])
main()
