"""An agent in a process of its own: an observation a line on its stdin, an action a line on its stdout."""

import asyncio
import dataclasses
import json
import re
import tempfile
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import IO, Any

from deskcert.agents.protocol import AgentError
from deskcert.model.adapter import AgentObservation
from deskcert.processes import child, exited, last_words

LONGEST_REPLY = 2**20


def observation_json(observation: AgentObservation) -> bytes:
    fields = dataclasses.asdict(observation)
    return json.dumps({re.sub(r"_(.)", lambda m: m[1].upper(), key): fields[key] for key in fields}).encode()


class LineAgent:
    def __init__(self, process: asyncio.subprocess.Process, stderr: IO[bytes]) -> None:
        self._process = process
        self._stderr = stderr

    async def next_action(self, observation: AgentObservation) -> Any:
        stdin, stdout = self._process.stdin, self._process.stdout
        assert stdin and stdout
        with suppress(ConnectionError):
            stdin.write(observation_json(observation) + b"\n")
            await stdin.drain()
        try:
            line = await stdout.readline()
        except ValueError:
            raise self._broke(f"sent a reply of more than {LONGEST_REPLY} bytes") from None
        if not line:
            await exited(self._process, 2)
            raise self._broke(f"exited with code {self._process.returncode} before it finished or escalated")
        try:
            return json.loads(line)
        except (ValueError, RecursionError):
            raise self._broke("wrote a line that is not JSON. Send logs to stderr") from None

    def _broke(self, how: str) -> AgentError:
        said = last_words(self._stderr)
        return AgentError(f"The agent {how}." + (f" Its last output:\n{said}" if said else ""))


@asynccontextmanager
async def line_agent(command: Sequence[str], cwd: Path, env: Mapping[str, str]) -> AsyncIterator[LineAgent]:
    pipe = asyncio.subprocess.PIPE
    with tempfile.TemporaryFile() as stderr:
        async with child(
            command, cwd, env, stdin=pipe, stdout=pipe, stderr=stderr, limit=LONGEST_REPLY
        ) as process:
            yield LineAgent(process, stderr)
