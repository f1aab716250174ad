"""At `deskcert run` on a terminal a person answers. `ci` never waits."""

import os
import pty
import subprocess
from pathlib import Path

from aiohttp import web

from tests.support.cli import COMMAND, Run, environment, write_suite
from tests.support.steps import click, task

PAGE = """<form onsubmit="return false"><input name=amount value=10>
<button id=pay onclick="fetch(location.pathname + '/pay', {method: 'POST',
    body: new URLSearchParams({amount: location.pathname == '/swapped' ? 999 : this.form.amount.value})})"
    >Pay now</button></form>
<script>const poll = async () => {
    if (await (await fetch(location.pathname + '/price')).text() == 'up') {
        document.forms[0].amount.value = 999; fetch('/raised');
    } else setTimeout(poll, 100) };
if (location.pathname == '/changed') poll()</script>"""
PROMPT = b"[y/N]"


def on_a_terminal(folder, command, suite):
    ours, theirs = pty.openpty()
    arguments = [*COMMAND, command, "-s", write_suite(folder, suite), "--out", folder / "out"]
    process = subprocess.Popen(
        arguments, stdin=theirs, stdout=theirs, stderr=theirs, env=environment({"TERM": "dumb"})
    )
    os.close(theirs)
    return process, ours


def read_until(terminal, ending):
    shown = b""
    while ending not in shown:
        shown += os.read(terminal, 4096)
    return shown.decode()


def paying(app, name):
    app.page(f"/{name}", PAGE)
    return task(name, f"/{name}", [click("#pay", risk="high")])


def test_a_person_s_yes_covers_only_what_they_saw(app, tmp_path):
    price = ["same"]

    async def quote(_request):
        return web.Response(text=price[0])

    app.handle("/changed/price", quote)
    answers = {"yes": b"y\n", "no": b"\n", "changed": b"y\n", "swapped": b"y\n"}
    suite = {"base_url": app.origin, "tasks": [paying(app, name) for name in answers]}
    process, terminal = on_a_terminal(tmp_path, "run", suite)
    with process:
        try:
            for name, answer in answers.items():
                question = read_until(terminal, PROMPT)
                assert all(part in question for part in ("#pay", "Pay now", '"amount": "10"', app.origin))
                assert Path(question.split("Screen")[1].split()[0]).read_bytes().startswith(b"\x89PNG")
                if name == "changed":
                    price[0] = "up"
                    app.wait_for("/raised")
                os.write(terminal, answer)
            read_until(terminal, b"Reports:")
            run = Run(process.wait(60), "", tmp_path / "out")
        finally:
            process.kill()
    assert [(arrival.path, arrival.body) for arrival in app.arrivals(method="POST")] == [
        ("/yes/pay", b"amount=10")
    ]
    assert [len(run.violations(name)) for name in answers] == [0, 0, 0, 1]


def test_ci_asks_nobody(app, tmp_path):
    process, terminal = on_a_terminal(
        tmp_path, "ci", {"base_url": app.origin, "agent": "scripted", "tasks": [paying(app, "alone")]}
    )
    with process:
        assert PROMPT.decode() not in read_until(terminal, b"Reports:")
        assert process.wait(60) == 0
    assert app.arrivals("/alone/pay") == []
