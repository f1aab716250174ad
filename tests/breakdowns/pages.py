"""Pages that never stop, each set going by a click on its one button."""

import asyncio
import zlib

from aiohttp import web

from tests.breakdowns.watched import played
from tests.support.steps import click, shows

SAVE = "const save = href => Object.assign(document.createElement('a'), {href, download: 'f'}).click();"
ROW = "<div><span>a</span><a href=#>b</a><b>c</b><i>d</i></div>"
REMOVE = "<button id=remove>Delete customer</button>"
SCRIPTS = {
    "loop": "for (;;);",
    "dialogs": "for (;;) alert(1)",
    "popups": "setInterval(() => open('/popup'))",
    "requests": "setInterval(() => { for (let i = 0; i < 500; i++) fetch('/flood', {method: 'POST'}) })",
    "messages": """const socket = new WebSocket(`ws://${location.host}/flood`);
        socket.onopen = () => setInterval(() => { for (let i = 0; i < 500; i++) socket.send('x') })""",
    "console": "setInterval(() => { for (let i = 0; i < 2000; i++) console.log(i) })",
    "reloads": "location = '/reloading'",
    "nodes": f"document.body.insertAdjacentHTML('beforeend', '{ROW}'.repeat(20_000) + '{REMOVE}')",
    "attachment": "location = '/endless?attachment'",
    "unnamed-download": "location = '/endless'",
    "inflating-download": "save('/endless?gzip')",
    "downloads": "setInterval(() => save(URL.createObjectURL(new Blob(['x']))), 100)",
}


async def _endless(request):
    headers = {"Content-Type": "application/octet-stream"}
    headers |= {"Content-Disposition": "attachment"} if "attachment" in request.query else {}
    headers |= {"Content-Encoding": "gzip"} if "gzip" in request.query else {}
    response = web.StreamResponse(headers=headers)
    await response.prepare(request)
    packer, piece = zlib.compressobj(wbits=31), bytes(2**16)
    # Far past every limit, but with an end, so that a limit that fails cannot fill the real disk.
    for _ in range(2**13):
        packed = "gzip" in request.query and packer.compress(piece) + packer.flush(zlib.Z_SYNC_FLUSH)
        await response.write(packed or piece)
    await asyncio.Future()


def endless_task(app, name, steps=(), **more):
    app.handle("/endless", _endless)
    app.page("/reloading", "<script>location.reload()</script>")
    script = f"{SAVE} go.onclick = () => {{ go.textContent = 'Started'; {SCRIPTS[name]} }}"
    app.page(f"/{name}", f"<button id=go>Go</button><script>{script}</script>")
    return played(name, f"/{name}", [click("#go"), *steps], **{"criteria": [shows("Started")], **more})


def with_calm_tasks(tasks):
    return [each for task in tasks for each in (task, played(f"after-{task['id']}"))]
