"""A `cdp:` agent in plain Playwright. Its goal is the Python that it runs."""

import json
import os
from urllib.request import urlopen

from playwright.sync_api import Error, sync_playwright

URL = os.environ["DESKCERT_CDP_URL"]
APP = "/".join(os.environ["DESKCERT_TARGET_URL"].split("/")[:3])
refusals = []


def tell(word, **fields):
    urlopen(f"{URL}/{word}", json.dumps(fields).encode())


def attempt(act, *values, **named):
    try:
        act(*values, **named)
        refusals.append(urlopen(f"{URL}/last_result").read().decode())
    except Error as error:
        refusals.append(error.message)


with sync_playwright() as playwright:
    browser = playwright.chromium.connect_over_cdp(URL)
    context = browser.contexts[0]
    page = context.pages[0]
    exec(os.environ["DESKCERT_GOAL"])
