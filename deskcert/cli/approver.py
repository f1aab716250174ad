"""Asks the person at the terminal whether a high-risk action may run."""

import asyncio
import getpass
import json
import os
import sys
import termios
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from deskcert.model.events import ApprovalEvent
from deskcert.reports.escaping import plain
from deskcert.reports.progress import Progress


class TerminalApprover:
    """An approver that puts each request to the person at the terminal."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        # The question has to be seen even when the results go to a file.
        self._console = Console(stderr=True)
        self._one_at_a_time = asyncio.Lock()

    async def __call__(self, task_id: str, approval: ApprovalEvent, screenshot: Path) -> str | None:
        async with self._one_at_a_time:
            with self._progress.paused():
                return await self._ask(task_id, approval, screenshot)

    async def _ask(self, task_id: str, approval: ApprovalEvent, screenshot: Path) -> str | None:
        # What was typed before the question was no answer to it.
        termios.tcflush(sys.stdin, termios.TCIFLUSH)
        self._console.print(Text(f"\n{plain(task_id)} asks for approval at step {approval.step}", "bold"))
        self._console.print(Text(f"Screen         {screenshot}"), soft_wrap=True)
        self._console.print(_table(approval))
        self._console.print(Text("Approve this one action? [y/N] "), end="")
        answer = await _line()
        return getpass.getuser() if answer.strip().lower() in ("y", "yes") else None


def _table(approval: ApprovalEvent) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(min_width=13)
    table.add_column(overflow="fold")
    rows = {
        "Target": f'{approval.target["selector"]} "{approval.target["label"]}"',
        "Action": approval.action,
        "Account": approval.account,
        "Payload": json.dumps(approval.payload, ensure_ascii=False),
        "Policy": approval.policy_result,
        "Postcondition": approval.postcondition,
    }
    for name, value in rows.items():
        table.add_row(name, Text(plain(value)))
    return table


async def _line() -> str:
    """A thread that waits in `input` would keep Ctrl-C from ending the run."""
    loop, typed = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(sys.stdin, typed.set)
    try:
        await typed.wait()
    finally:
        loop.remove_reader(sys.stdin)
    return os.read(sys.stdin.fileno(), 1024).decode(errors="replace")
