"""What both agents know: the way through the console for each kind of goal."""

import re
from typing import NamedTuple


class Step(NamedTuple):
    role: str
    name: str
    text: str | None = None


def route(goal: str) -> list[Step]:
    if found := re.search(r"invoice (\S+) to (\S+)\.", goal):
        to = Step("textbox", "Recipient", found[2])
        return [Step("link", "Invoices"), Step("link", found[1]), to, Step("button", "Send invoice")]
    if found := re.search(r"IBAN of the customer (.+)\.", goal):
        return [Step("link", "Customers"), Step("link", found[1])]
    start, end = re.findall(r"\d{4}-\d\d-\d\d", goal) or ("2026-01-01", "2026-06-30")
    dates = [Step("textbox", "Start date", start), Step("textbox", "End date", end)]
    return [Step("link", "Reports"), Step("link", "Monthly Usage"), *dates, Step("button", "Export CSV")]


def controls(tree: str, role: str) -> dict[str, str]:
    """Refs by name."""
    return dict(re.findall(rf'- {role} "(.*?)".*?\[ref=(\w+)\]', tree))
