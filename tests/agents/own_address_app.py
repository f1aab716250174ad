"""An app that insists on its own address, and writes it everywhere. It lists what it did in `done.log`."""

import os
from pathlib import Path

from aiohttp import web

HOST = f"127.0.0.1:{os.environ['PORT']}"
ORIGIN = f"http://{HOST}"
PIECED = f"'//' + location.hostname + ':' + {os.environ['PORT']}"
PAGE = f"""<!doctype html>
<form id=form method=post action="{ORIGIN}/form/save"><input type=hidden name=next value="{ORIGIN}/?saved">
<button id=save>Save</button></form>
<button id=pieced onclick="location = {PIECED} + '/?pieced'">On</button>
<script>new WebSocket("ws://{HOST}/page/live").onmessage = event => window.heard = event.data</script>"""


def record(line):
    with Path("done.log").open("a") as log:
        print(line, file=log)


async def serve(request):
    if request.host != HOST or request.headers.get("Origin", ORIGIN) != ORIGIN:
        raise web.HTTPMisdirectedRequest
    if request.path.endswith("/live"):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_str(ORIGIN)
        async for message in socket:
            record(f"{request.path} {message.data}")
            await socket.send_str("done")
        return socket
    if request.path == "/":
        page = web.Response(text=PAGE, content_type="text/html")
        page.enable_compression()
        return page
    onward = (await request.post()).get("next", f"{ORIGIN}/")
    if not onward.startswith(f"{ORIGIN}/"):
        raise web.HTTPBadRequest
    if request.path != "/favicon.ico":
        record(request.path)
    raise web.HTTPSeeOther(onward)


app = web.Application()
app.router.add_route("*", "/{path:.*}", serve)
web.run_app(app, host="127.0.0.1", port=int(os.environ["PORT"]), shutdown_timeout=0.01)
