"""A run whose processes are watched, so that a test can signal one of them and see that none is left."""

import asyncio
import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from aiohttp import web

from tests.support.cli import COMMAND, Run, environment, write_suite
from tests.support.processes import descendants, is_running
from tests.support.server import wait_until
from tests.support.steps import task

AGENT_FILE = str(Path(__file__).with_name("agent.py"))
AGENT = f"exec:{shlex.join([sys.executable, '-S', AGENT_FILE])}"
PARTS = {
    "browser": lambda command: "--remote-debugging-pipe" in command and "--type=" not in command,
    "renderer": lambda command: "--type=renderer" in command,
    "driver": lambda command: "run-driver" in command,
    "agent": lambda command: AGENT_FILE in command,
    "app": lambda command: "http.server" in command and not command.startswith("/bin/sh"),
}
_PATIENCE_S = 600


def played(task_id, target_url="/", steps=(), criteria=None, **more):
    """A task for agent.py."""
    return {**task(task_id, target_url, criteria=criteria, **more), "goal": json.dumps(list(steps))}


class Watched:
    def __init__(self, folder):
        self.folder = folder
        self.process = None
        self.signalled = []
        self._seen = set()

    def run(self, suite, *arguments, out=None, launcher=(), **options):
        """Fails if the run does not end, shows a traceback or leaves a process behind."""
        out = out or self.folder / "out"
        path = write_suite(self.folder, {"agent": AGENT, **suite})
        command = [*launcher, *COMMAND, "ci", "-s", path, "--out", out, *arguments]
        with tempfile.TemporaryFile("w+") as log:
            options = {"env": environment(), "stdout": log, "stderr": log, **options}
            with subprocess.Popen(
                command, cwd=self.folder, start_new_session=True, **options
            ) as self.process:
                try:
                    self._await_end()
                finally:
                    self.process.kill()
            log.seek(0)
            output = log.read()
        wait_until(lambda: not any(map(is_running, self._seen)), "the run's processes to end")
        assert "Traceback" not in output, output
        return Run(self.process.returncode, output, out)

    def send(self, part, number=signal.SIGKILL):
        """`part` is one of PARTS, looked for among this run's descendants alone, or else `deskcert`."""
        family = self._family()
        chosen = [self.process.pid] if part == "deskcert" else [p for p in family if PARTS[part](_command(p))]
        for pid in chosen:
            with suppress(ProcessLookupError):
                os.kill(pid, number)
        self.signalled += [part] * bool(chosen)
        if number == signal.SIGKILL:
            wait_until(lambda: not any(map(is_running, chosen)), f"the {part} to die")

    def cue(self, server, part, number=signal.SIGKILL, *, then=None, path=None):
        """An address that signals that part when it is fetched, and then answers with that action."""

        async def handler(_request):
            await asyncio.to_thread(self.send, part, number)
            if part == "deskcert":
                await asyncio.Future()
            return web.json_response(then) if then else web.Response()

        path = path or f"/cue/{part}/{int(number)}"
        server.handle(path, handler)
        return server.url(path)

    def _await_end(self):
        for _ in range(_PATIENCE_S * 4):
            self._family()
            with suppress(subprocess.TimeoutExpired):
                return self.process.wait(0.25)
        raise AssertionError("The run did not end.")

    def _family(self):
        family = descendants(self.process.pid)
        self._seen.update(family)
        return family


def _command(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/cmdline").read_text().replace("\0", " ")
    return ""
