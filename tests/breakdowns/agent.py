"""An `exec:` agent that plays the steps in its goal, and then finishes.

A step `{"ask": URL}` fetches that address first, so that a test can act while the agent is thinking.
The answer, if there is one, is the action.
"""

import json
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

for line in sys.stdin:
    observation = json.loads(line)
    step = [*json.loads(observation["goal"])[observation["stepIndex"] :], {"type": "finish"}][0]
    if "ask" in step:
        address = urlsplit(step["ask"])
        connection = HTTPConnection(address.netloc)
        connection.request("GET", address.path)
        step = json.loads(connection.getresponse().read() or '{"type": "finish"}')
    print(json.dumps(step), flush=True)
