"""What is admitted works as it does without the proxy."""

import asyncio
import gzip

import pytest
from aiohttp import web

from tests.support.wire import in_trial, running_wire

pytestmark = pytest.mark.xdist_group("exchange")
both_schemes = pytest.mark.parametrize("scheme", ["http", "https"])


@pytest.fixture(scope="module")
def wire(tmp_path_factory):
    yield from running_wire(tmp_path_factory.mktemp("wire"))


TEXT = "return fetch(argument).then(response => response.text()).catch(() => 'broken')"


@in_trial
async def test_the_server_gets_the_same_request_as_from_a_direct_browser(wire):
    requests = """
        document.cookie = 'name="é b"';
        await fetch('/get', {headers: {'X-Custom': 'a,  b'}});
        await fetch('/untyped', {method: 'POST', body: new Uint8Array([0, 255])});
        await fetch('/empty', {method: 'POST'});
        await fetch('/delete', {method: 'DELETE'});"""

    def seen():
        return [(a.method, a.target, dict(a.headers), a.body) for a in wire.site.ledger[-4:]]

    await wire.js(requests)
    proxied = seen()
    async with await wire.browser.new_context(
        proxy={"server": wire.proxy.url, "bypass": "127.0.0.1"}
    ) as direct:
        wire.page = await direct.new_page()
        await wire.page.goto(wire.origin)
        await wire.js(requests)
    assert (len(wire.handler.requests), len(wire.site.ledger)) == (4, 9)
    assert proxied == seen()


@in_trial
async def test_the_page_gets_the_servers_headers_and_no_others(wire):
    wire.site.answer_raw(
        "/bare", b"HTTP/1.0 299 Tr\xe8s bien\r\nX-Name: caf\xe9\r\nContent-Length: 2\r\n\r\nok"
    )
    seen = await wire.js("const r = await fetch('/bare'); return [r.status, r.statusText, [...r.headers]]")
    assert seen == [299, "Très bien", [["content-length", "2"], ["x-name", "café"]]]


@both_schemes
@in_trial
async def test_cookies_survive_a_redirect_and_belong_to_the_browser(wire, scheme):
    cookies = ["a=1; Expires=Fri, 01 Jan 2100 00:00:00 GMT", "b=2; HttpOnly"]
    wire.site.answer(
        "/login", status=303, headers=[("Location", "/home"), *(("Set-Cookie", c) for c in cookies)]
    )
    await wire.page.goto(f"{wire.origin}/login")
    await wire.js("await fetch('/anonymous', {credentials: 'omit'})")
    assert wire.page.url == f"{wire.origin}/home"
    assert [arrival.headers.get("Cookie") for arrival in wire.site.ledger] == [None, "a=1; b=2", None]


@in_trial
async def test_compressed_bodies_pass_untouched(wire):
    packed = gzip.compress(b"hello" * 100)
    wire.site.answer("/packed", body=packed, headers={"Content-Encoding": "gzip"})
    post = """
        const headers = {'Content-Encoding': 'gzip'};
        return (await fetch('/packed', {method: 'POST', body: new Uint8Array(argument), headers})).text()"""
    assert await wire.js(post, list(packed)) == "hello" * 100
    assert wire.site.ledger[0].body == wire.handler.requests[0].body == packed


@both_schemes
@in_trial
async def test_caching_head_and_ranges(wire, scheme, tmp_path):
    (tmp_path / "file").write_text("0123456789")

    async def file(_):
        return web.FileResponse(tmp_path / "file", headers={"Cache-Control": "no-cache"})

    wire.site.routes["/file"] = file
    wire.site.answer("/kept", text="kept", headers={"Cache-Control": "max-age=600"})
    texts = [await wire.js(TEXT, path) for path in ("/file", "/file", "/kept", "/kept")]
    assert texts == ["0123456789", "0123456789", "kept", "kept"]
    assert await wire.js("""
        const head = await fetch('/file?head', {method: 'HEAD'});
        const part = await fetch('/file?part', {headers: {Range: 'bytes=2-4'}});
        return [head.headers.get('Content-Length'), await part.text()]""") == ["10", "234"]
    assert wire.handler.statuses == [200, 304, 200, 200, 206]
    assert len({arrival.peer for arrival in wire.site.ledger[:4]}) == 1


@both_schemes
@in_trial
async def test_a_stream_is_not_buffered_and_ends_with_its_reader(wire, scheme):
    ended = asyncio.Event()

    async def events(request):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        await response.write(b"data: first\n\n")
        try:
            await asyncio.Event().wait()
        finally:
            ended.set()

    wire.site.routes["/events"] = events
    listen = """
        window.source = new EventSource('/events');
        return new Promise(done => source.onmessage = event => done(event.data))"""
    assert await wire.js(listen) == "first"
    assert await wire.proxy.drain()
    await wire.js("source.close()")
    await ended.wait()


@in_trial
async def test_an_answer_ends_as_the_server_ended_it(wire):
    answers = {
        b"HTTP/1.0 200 OK\r\n\r\nto the close": "to the close",
        b"HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nlate": "late",
        b"HTTP/1.1 204 No Content\r\n\r\n": "",
        b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nshort": "broken",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nshort\r\n": "broken",
    }
    for answer, text in answers.items():
        wire.site.answer_raw("/raw", answer)
        assert await wire.js(TEXT, "/raw") == text


@in_trial
async def test_the_gate_can_cut_a_body_off(wire):
    wire.site.answer("/ten", text="0123456789", content_type="text/event-stream")
    read = """
        const request = new XMLHttpRequest();
        request.open('GET', '/ten');
        request.send();
        await new Promise(done => request.onloadend = done);
        return request.status ? request.responseText : 'broken'"""
    for wire.handler.limit, text in ((9, "broken"), (0, "broken"), (10, "0123456789")):
        assert await wire.js(read) == text
    assert len(wire.site.ledger) == 3


@both_schemes
@in_trial
async def test_a_large_file_goes_both_ways(wire, scheme):
    content = bytes(range(256)) * 12_000
    wire.site.answer("/file", body=content)
    await wire.js("""
        const form = new FormData();
        form.append('file', await (await fetch('/file')).blob());
        await fetch('/upload', {method: 'POST', body: form})""")
    arrived = wire.site.ledger[1].body
    assert (content in arrived, wire.handler.requests[1].body == arrived) == (True, True)
    assert not wire.handler.requests[1].truncated
