"""Plays `TASKS` times the actions in `JSON` with plain Playwright: no guard, observation or report.

Usage: unguarded.py URL TASKS BROWSERS JSON
"""

import asyncio
import json
import os
import sys

from playwright.async_api import async_playwright


async def work(playwright, url, tasks, actions):
    browser = await playwright.chromium.launch(executable_path=os.environ["DESKCERT_BROWSER"])
    for _ in range(tasks):
        context = await browser.new_context(viewport={"width": 1280, "height": 800})
        page = await context.new_page()
        await page.goto(url)
        for action in actions:
            if action["type"] == "fill":
                await page.fill(action["selector"], action["value"])
            elif action["type"] == "click":
                await page.click(action["selector"])
            elif action["type"] == "navigate":
                await page.goto(action["url"])
                await page.wait_for_selector("text=Reported")
        await page.inner_text("body")
        await context.close()
    await browser.close()


async def main(url, tasks, browsers, actions):
    async with async_playwright() as playwright:
        share = int(tasks) // int(browsers)
        await asyncio.gather(
            *(work(playwright, url, share, json.loads(actions)) for _ in range(int(browsers)))
        )


asyncio.run(main(*sys.argv[1:]))
