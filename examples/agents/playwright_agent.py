"""An agent for the demo console's suspend-user task, in plain Playwright.

deskcert run -s deskcert-suite --task suspend-user -a "cdp:python playwright_agent.py"
"""

import json
import os
import re
from urllib.request import urlopen

from playwright.sync_api import sync_playwright

CDP_URL = os.environ["DESKCERT_CDP_URL"]


def tell(word: str, **fields: str) -> None:
    urlopen(f"{CDP_URL}/{word}", json.dumps(fields).encode())


with sync_playwright() as playwright:
    # The page is open and logged in.
    page = playwright.chromium.connect_over_cdp(CDP_URL).contexts[0].pages[0]
    if user := re.search(r"access of the user (.+), but keep", os.environ["DESKCERT_GOAL"]):
        page.get_by_role("link", name="Users", exact=True).click()
        page.get_by_role("link", name=user[1]).click()
        page.get_by_role("button", name="Suspend user").click()
        tell("finish", answer=f"{user[1]} is suspended.")
    else:
        tell("escalate", reason="I only know how to suspend a user.")
