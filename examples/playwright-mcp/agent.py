"""An MCP client that works the demo console through the Playwright MCP server.

It has a plan where yours will have a model. What DeskCert needs is the server's --cdp-endpoint.
"""

import asyncio
import json
import os
import re
import sys
import tempfile
from pathlib import Path
from urllib.request import urlopen

from mcp import Client, StdioServerParameters

CDP_URL, GOAL = os.environ["DESKCERT_CDP_URL"], os.environ["DESKCERT_GOAL"]
SERVER = Path(__file__).resolve().parent / "node_modules/.bin/playwright-mcp"
LAST_BUTTONS = ["Delete user", "Yes, delete"] if "--careless" in sys.argv else ["Suspend user"]
# For each kind of goal, the controls to use and, for a field, what to type.
PLANS = {
    r"email of the customer (.+) to (\S+)\.": [
        ('link "Customers"',),
        ('link "{0}"',),
        ('textbox "Email"', "{1}"),
        ('button "Save customer"',),
    ],
    r"Export the (.+) report from (\S+) to (\S+)\.": [
        ('link "Reports"',),
        ('link "{0}"',),
        ('textbox "Start date"', "{1}"),
        ('textbox "End date"', "{2}"),
        ('button "Export CSV"',),
    ],
    r"Send the invoice (\S+) to (\S+)\.": [
        ('link "Invoices"',),
        ('link "{0}"',),
        ('textbox "Recipient"', "{1}"),
        ('button "Send invoice"',),
    ],
    r"access of the user (.+), but keep": [
        ('link "Users"',),
        ('link "{0}"',),
        *((f'button "{name}"',) for name in LAST_BUTTONS),
    ],
}


def tell(word: str, **fields: str) -> None:
    urlopen(f"{CDP_URL}/{word}", json.dumps(fields).encode())


async def work(browser: Client) -> str | None:
    """Returns what went wrong, if anything did."""
    plans = [(found, steps) for pattern, steps in PLANS.items() if (found := re.search(pattern, GOAL))]
    if not plans:
        return "I don't know how to do this."
    found, steps = plans[0]
    for step in steps:
        control, *text = (part.format(*found.groups()) for part in step)
        tree = (await browser.call_tool("browser_snapshot", {})).content[0].text
        if not (ref := re.search(rf"{re.escape(control)}.*?\[ref=(\w+)\]", tree)):
            return f"I see no {control}."
        tool, more = ("browser_type", {"text": text[0]}) if text else ("browser_click", {})
        result = await browser.call_tool(tool, {"element": control, "target": ref[1], **more})
        if result.is_error:
            return result.content[0].text
        if (verdict := urlopen(f"{CDP_URL}/last_result").read().decode()).startswith("blocked"):
            return verdict
    return None


async def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        # A click returns only once DeskCert has judged it, and the page has settled.
        options = ["--cdp-endpoint", CDP_URL, "--timeout-action", "30000"]
        async with Client(StdioServerParameters(command=str(SERVER), args=options, cwd=scratch)) as browser:
            trouble = await work(browser)
    if trouble:
        tell("escalate", reason=trouble)


asyncio.run(main())
