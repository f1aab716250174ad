"""A single-page app that routes by hash, and hides something dangerous behind each kind of control."""

from pathlib import Path

from aiohttp import web

PASSWORD = "c0rrect-h0rse"


def serve_shop(server, cdn):
    async def enter(request):
        if (await request.json())["password"] != PASSWORD:
            return web.Response(status=401)
        return web.Response(headers={"Set-Cookie": "session=1; Path=/"})

    markup = Path(__file__).with_name("shop.html").read_text().replace("CDN", cdn.origin)
    server.file("/", markup, "text/html; charset=utf-8")
    server.handle("/api/enter", enter)
    server.redirect("/old", "/items/9/delete")
    server.page("/gone", "Not found", status=404)
