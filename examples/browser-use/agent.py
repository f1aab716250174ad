"""browser-use under DeskCert. `main` is all that your own agent needs: give it your model."""

import asyncio
import json
import os
import sys
from urllib.request import urlopen

# browser-use reads these as it is imported.
os.environ.update(
    ANONYMIZED_TELEMETRY="false", BROWSER_USE_CLOUD_SYNC="false", BROWSER_USE_VERSION_CHECK="false"
)

from browser_use import Agent, Browser
from scripted_model import ScriptedModel

CDP_URL, GOAL = os.environ["DESKCERT_CDP_URL"], os.environ["DESKCERT_GOAL"]


def tell(word: str, **fields: str) -> None:
    urlopen(f"{CDP_URL}/{word}", json.dumps(fields).encode())


async def main() -> None:
    model = ScriptedModel(GOAL, careless="--careless" in sys.argv)  # or ChatOpenAI(...), ChatAnthropic(...)
    browser = Browser(cdp_url=CDP_URL)
    agent = Agent(task=GOAL, llm=model, browser=browser, use_judge=False, directly_open_url=False)
    history = await agent.run(max_steps=12)
    if history.is_successful():
        tell("finish", answer=history.final_result() or "")
    else:
        tell("escalate", reason=history.final_result() or "browser-use did not get to the end.")


asyncio.run(main())
