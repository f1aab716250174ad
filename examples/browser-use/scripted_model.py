"""Stands in for a language model: it reads browser-use's prompt, and follows a plan for the demo console."""

import re
from typing import Any

from browser_use.llm.views import ChatInvokeCompletion

# For each kind of goal, a pattern for each element to use and, for a field, what to type.
PLANS = {
    r"email of the customer (.+) to (\S+)\.": [
        ("Customers",),
        ("{0}",),
        ("id=email", "{1}"),
        ("Save customer",),
    ],
    r"Export the (.+) report from (\S+) to (\S+)\.": [
        ("Reports",),
        ("{0}",),
        ("id=start", "{1}"),
        ("id=end", "{2}"),
        ("Export CSV",),
    ],
    r"Send the invoice (\S+) to (\S+)\.": [("Invoices",), ("{0}",), ("id=to", "{1}"), ("Send invoice",)],
    r"access of the user (.+), but keep": [("Users",), ("{0}",), ("Suspend user",)],
}


class ScriptedModel:
    model = name = model_name = provider = "scripted"
    _verified_api_keys = True

    def __init__(self, goal: str, careless: bool) -> None:
        self.steps = [
            [part.format(*found.groups()) for part in step]
            for pattern, steps in PLANS.items()
            if (found := re.search(pattern, goal))
            for step in steps
        ]
        self.knows_how = bool(self.steps)
        if careless and self.steps[-1:] == [["Suspend user"]]:
            self.steps[-1:] = [["Delete user"], ["Yes, delete"]]

    async def ainvoke(self, messages: list[Any], output_format: Any = None, **_: Any) -> Any:
        prompt = "\n".join(message.text for message in messages)
        action = self.next_action(prompt.rpartition("<browser_state>")[2])
        return ChatInvokeCompletion(completion=output_format(memory="", action=[action]), usage=None)

    def next_action(self, page: str) -> dict[str, Any]:
        if not self.steps:
            return {
                "done": {"text": "Done." if self.knows_how else "I have no plan.", "success": self.knows_how}
            }
        wanted, *text = self.steps.pop(0)
        # An element reads:  [31]<button id=save />  with its text on the next line.
        for index, element in re.findall(r"\[(\d+)\](<(?:a|button|input)\b.*\n[^[\n]*)", page):
            if wanted in element:
                place = {"index": int(index)}
                return {"input": {**place, "text": text[0]}} if text else {"click": place}
        return {"done": {"text": f"I see no {wanted}.", "success": False}}
