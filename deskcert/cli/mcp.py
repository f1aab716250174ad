"""`deskcert mcp`. Each tool runs the CLI in a child process, so that stdout stays the protocol's."""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import click

from deskcert import __version__
from deskcert.model.errors import DeskCertError
from deskcert.processes import child, exited

# A cancelled run stops its app and writes its report.
_GRACE_S = 10


@click.command()
def mcp() -> int:
    """Offer run_suite and validate_suite over MCP on stdio."""
    try:
        from mcp.server import MCPServer
    except ImportError:
        raise DeskCertError("This needs DeskCert's mcp extra. Add it with: pip install 'mcp>=2.4'") from None
    server = MCPServer("deskcert", version=__version__)
    server.tool()(run_suite)
    server.tool()(validate_suite)
    server.run()
    return 0


async def run_suite(
    suite: str,
    agent: str | None = None,
    base_url: str | None = None,
    tasks: list[str] | None = None,
    tags: list[str] | None = None,
    trials: int | None = None,
    out: str = "deskcert-out",
) -> dict[str, Any]:
    """Run a DeskCert suite against its app, as `deskcert ci` does, and return report.json.

    The report's `verdict` is pass, fail, violation or error. This runs the suite's commands and the agent.
    `suite` is its folder or file. `agent` is as for --agent, such as python:agent.py; without one, the
    suite has to name its own. `scripted` plays the reference actions, and so tests no agent.
    `tasks` are globs over task ids. `out` is the folder for reports and evidence.
    """
    from mcp.server.mcpserver.exceptions import ToolError

    options = [("suite", suite), ("agent", agent), ("base-url", base_url), ("trials", trials), ("out", out)]
    options += [("task", glob) for glob in tasks or ()] + [("tag", tag) for tag in tags or ()]
    _, stdout, stderr = await _cli("ci", "--json", *(f"--{k}={v}" for k, v in options if v is not None))
    if not stdout:
        raise ToolError(stderr)
    report: dict[str, Any] = json.loads(stdout)
    return report


async def validate_suite(suite: str) -> dict[str, Any]:
    """Check a DeskCert suite's folder, config file or task file, without running anything.

    Returns `valid`, and `messages` that give the file and line of each problem.
    """
    exit_code, stdout, stderr = await _cli("validate", "--", suite)
    return {"valid": exit_code == 0, "messages": (stderr + stdout).splitlines()}


async def _cli(*arguments: str) -> tuple[int | None, str, str]:
    command = [sys.executable, "-P", "-m", "deskcert", *arguments]
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        async with child(
            command, Path.cwd(), os.environ, grace_s=_GRACE_S, stdout=stdout, stderr=stderr
        ) as process:
            await exited(process)
        stdout.seek(0)
        stderr.seek(0)
        return process.returncode, stdout.read(), stderr.read()
