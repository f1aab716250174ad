"""An agent in a process of its own: an observation a line on its stdin, an action a line on its stdout."""

import asyncio
import json
import tempfile
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import IO, Any

from deskcert.agents.credential_redaction import scrubber
from deskcert.agents.json_format import LONGEST_REPLY, observation_json, quoted
from deskcert.agents.protocol import AgentError, awaiting_reply
from deskcert.model.adapter import AgentObservation
from deskcert.processes import child, exited, last_words

_MOST_UNREAD = 2**26
_LAST_OUTPUT_S = 1


class LineAgent:
    """A running agent's process, and the wording of each way in which it can break down."""

    def __init__(
        self,
        process: asyncio.subprocess.Process,
        stderr: IO[bytes],
        env: Mapping[str, str],
        patience_s: float | None,
        exits: Mapping[int, str],
    ) -> None:
        assert process.stdin and process.stdout
        self._process = process
        self._stdin, self._stdout, self._stderr = process.stdin, process.stdout, stderr
        self._env = env
        self._patience_s = patience_s
        self._exits = exits

    async def next_action(self, observation: AgentObservation) -> Any:
        self._send(observation)
        with awaiting_reply(lambda: self._account(self._silence())):
            line = await self._reply()
        try:
            return json.loads(line)
        except (ValueError, RecursionError):
            raise self._broke("wrote a line that is not JSON. Send logs to stderr", quoted(line)) from None

    def _send(self, observation: AgentObservation) -> None:
        """Does not wait for it to be read: the agent may be stuck on a reply that nobody is reading yet."""
        if self._stdin.transport.get_write_buffer_size() > _MOST_UNREAD:
            raise self._broke("answers without reading its observations. Read one line for each action")
        if not self._stdin.is_closing():
            self._stdin.write(observation_json(observation) + b"\n")

    async def _reply(self) -> bytes:
        # A process that the agent started may keep stdout open after the agent has gone.
        reading, ending = asyncio.create_task(self._line()), asyncio.create_task(exited(self._process))
        try:
            done, _ = await asyncio.wait(
                [reading, ending], timeout=self._patience_s, return_when=asyncio.FIRST_COMPLETED
            )
            if not done:
                raise self._broke(f"got no answer from its model in {self._patience_s:g} s")
            await asyncio.wait([reading], timeout=_LAST_OUTPUT_S)
            if reading.done() and (line := reading.result()):
                return line
            if not await exited(self._process, _LAST_OUTPUT_S):
                raise self._broke("closed its stdout before it finished or escalated")
            code = self._process.returncode or 0
            raise self._broke(
                self._exits.get(code, f"exited with code {code} before it finished or escalated")
            )
        finally:
            reading.cancel()
            ending.cancel()

    async def _line(self) -> bytes:
        try:
            while (line := await self._stdout.readline()).isspace():
                pass
        except ValueError:
            raise self._broke(f"sent a reply of more than {LONGEST_REPLY} bytes") from None
        return line

    def _silence(self) -> str:
        if self._patience_s:
            return "was still waiting for its model"
        if self._stdin.transport.get_write_buffer_size():
            return "had not read its observation from stdin"
        return "had not answered. An action must end with a line break, and be flushed"

    def _broke(self, how: str, line: str = "") -> AgentError:
        return AgentError(self._account(how, line))

    def _account(self, how: str, line: str = "") -> str:
        said = f"{last_words(self._stderr)}\n{line}".strip()
        return scrubber(self._env).text(f"The agent {how}." + (f" Its last output:\n{said}" if said else ""))


@asynccontextmanager
async def line_agent(
    command: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    *,
    patience_s: float | None = None,
    farewell_s: float = 0,
    exits: Mapping[int, str] | None = None,
) -> AsyncIterator[LineAgent]:
    """`patience_s` limits the wait for one reply. `farewell_s` is its time to exit once stdin has closed.

    `exits` says what the agent did, for each exit code that has a meaning.
    """
    pipe = asyncio.subprocess.PIPE
    with tempfile.TemporaryFile() as stderr:
        async with child(
            command, cwd, env, stdin=pipe, stdout=pipe, stderr=stderr, limit=LONGEST_REPLY
        ) as process:
            assert process.stdin
            try:
                yield LineAgent(process, stderr, env, patience_s, exits or {})
                process.stdin.close()
                await exited(process, farewell_s)
            finally:
                # A full pipe never reaches its end, and would be closed, with a traceback, after the loop.
                process._transport.get_pipe_transport(1).close()  # type: ignore[attr-defined]
