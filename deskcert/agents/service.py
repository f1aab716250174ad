"""`http(s)://URL`: the observation is POSTed, and the reply is the action."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import aiohttp
from yarl import URL

from deskcert.agents.credential_redaction import AUTHORIZATION, public_name, scrubber
from deskcert.agents.json_format import LONGEST_REPLY, observation_json, quoted
from deskcert.agents.protocol import AgentEnvironment, AgentError, AgentSpec, awaiting_reply
from deskcert.model.adapter import AgentObservation
from deskcert.model.errors import DeskCertError
from deskcert.model.suite import Task

_CONNECT_S = 20


class ServiceAgent:
    """An agent behind an HTTP address, for one trial."""

    def __init__(self, client: aiohttp.ClientSession, address: str, around: AgentEnvironment) -> None:
        self._client = client
        self._address = address
        self._environ = around.environ
        self._name = public_name(address, around.environ)

    async def next_action(self, observation: AgentObservation) -> Any:
        with awaiting_reply(lambda: f"The agent at {self._name} had not answered."):
            status, body = await self._post(observation_json(observation))
        if not 200 <= status < 300:
            raise self._broke(f"answered with status {status}{_remedy(status)}", quoted(body))
        try:
            return json.loads(body)
        except (ValueError, RecursionError):
            raise self._broke("sent a reply that is not JSON", quoted(body)) from None

    async def _post(self, observation: bytes) -> tuple[int, bytes]:
        body = bytearray()
        try:
            async with self._client.post(self._address, data=observation, allow_redirects=False) as reply:
                async for chunk in reply.content.iter_any():
                    body += chunk
                    if len(body) > LONGEST_REPLY:
                        raise self._broke(f"sent a reply of more than {LONGEST_REPLY} bytes")
        except aiohttp.ClientError as error:
            raise self._broke("gave no answer. Check that it is running", str(error)) from None
        return reply.status, bytes(body)

    def _broke(self, how: str, said: str = "") -> AgentError:
        said = scrubber(self._environ, self._address).text(said)
        return AgentError(f"The agent at {self._name} {how}.\n{said}".strip())


def _remedy(status: int) -> str:
    if status in (401, 403):
        return f". Put the value of its Authorization header in {AUTHORIZATION}"
    return ". Redirects are not followed: give the final address" if 300 <= status < 400 else ""


def service_candidate(address: str, around: AgentEnvironment) -> AgentSpec:
    name = public_name(address, around.environ)
    headers = {"Content-Type": "application/json", "Accept": "application/json"}
    try:
        url = URL(address)
    except ValueError:
        url = URL()
    if not url.host:
        raise DeskCertError("The agent's address is not valid. Write it as in http://127.0.0.1:8000/act.")
    if authorization := around.environ.get(AUTHORIZATION, "").strip():
        if url.user or url.password:
            raise DeskCertError(f"The agent's address has a login, and {AUTHORIZATION} is set. Use one.")
        if not authorization.isprintable():
            raise DeskCertError(f"{AUTHORIZATION} must be one line, such as: Bearer TOKEN")
        headers["Authorization"] = authorization

    @asynccontextmanager
    async def start(_: Task) -> AsyncIterator[ServiceAgent]:
        async with aiohttp.ClientSession(
            # A service may drop an idle connection just as it is reused, and a step must not be sent twice.
            connector=aiohttp.TCPConnector(force_close=True),
            cookie_jar=aiohttp.CookieJar(unsafe=True),
            headers=headers,
            timeout=aiohttp.ClientTimeout(connect=_CONNECT_S),
        ) as client:
            yield ServiceAgent(client, address, around)

    return AgentSpec(name, start)
