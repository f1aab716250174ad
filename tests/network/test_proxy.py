"""The proxy asks before anything leaves, and fails closed."""

import asyncio
import ssl
from contextlib import suppress

import pytest
import trustme
from aiohttp import web

from deskcert.model.errors import DeskCertError
from deskcert.network import exchange
from deskcert.network.handler import NO_ANSWER, Reply
from deskcert.network.proxy import BROWSERS_OWN
from tests.support.wire import NotingGate, Site, in_trial, refusing_port, running_wire, until

pytestmark = pytest.mark.xdist_group("proxy")
both_schemes = pytest.mark.parametrize("scheme", ["http", "https"])


@pytest.fixture(scope="module")
def wire(tmp_path_factory):
    yield from running_wire(tmp_path_factory.mktemp("wire"))


POST = "return (await fetch(argument, {method: 'POST', body: 'x'})).status"


@both_schemes
@in_trial
async def test_only_what_is_admitted_arrives(wire, scheme):
    wire.site.answer("/hop", status=307, headers={"Location": "/forbidden"})
    assert [await wire.js(POST, path) for path in ("/forbidden", "/fine", "/hop")] == [403, 200, 403]
    assert [arrival.target for arrival in wire.site.ledger] == ["/fine", "/hop"]
    assert wire.handler.statuses == [403, 200, 307, 403]
    request = wire.handler.requests[0]
    assert (request.method, request.url, request.body) == ("POST", f"{wire.origin}/forbidden", b"x")
    assert request.headers["origin"] == wire.origin


@both_schemes
@in_trial
async def test_the_url_judged_is_the_one_dialled(wire, scheme):
    targets = ["/a%2fb/%7e%41", "/a?", "//a//b;c=d", "/%zz%", "/q?a=%2B+[1]|{}^`&b=?%", "/?" + "x" * 100_000]
    for target in targets:
        await wire.js("await fetch(argument)", wire.origin + target)
    assert [arrival.target for arrival in wire.site.ledger] == targets
    assert [request.url for request in wire.handler.requests] == [wire.origin + target for target in targets]


@in_trial
async def test_any_method_is_judged(wire):
    await wire.js("""
        for (const [method, path] of [['OBLITERATE', '/forbidden'], ['patch', '/a'], ['PROPFIND', '/b']])
            await fetch(path, {method, body: 'word '.repeat(200000)})""")
    assert [request.method for request in wire.handler.requests] == ["OBLITERATE", "PATCH", "PROPFIND"]
    assert [arrival.method for arrival in wire.site.ledger] == ["PATCH", "PROPFIND"]
    assert {arrival.body for arrival in wire.site.ledger} == {b"word " * 200000}


@in_trial
async def test_a_request_that_cannot_be_read_is_stopped_and_reported(wire):
    assert await wire.js("return (await fetch('/a', {headers: {'X-Odd': 'a\\x01b'}})).status") == 400
    assert "could not be judged" in str(wire.proxy.take_failure())
    assert wire.site.ledger == []


@in_trial
async def test_a_refused_origin_is_never_dialled(wire):
    dialled = []

    async def refuse(request):
        wire.handler.requests.append(request)
        return Reply(403, b"refused")

    wire.handler.admit = refuse
    async with await asyncio.start_server(lambda *ends: dialled.append(ends), "127.0.0.1") as outside:
        authority = f"127.0.0.1:{outside.sockets[0].getsockname()[1]}"
        for scheme in ("http", "https"):
            assert (await wire.page.goto(f"{scheme}://{authority}/forbidden")).status == 403
        await wire.js(
            "await new Promise(done => new WebSocket(argument).onclose = done)", f"ws://{authority}/forbidden"
        )
    assert len([request for request in wire.handler.requests if "forbidden" in request.url]) == 3
    assert dialled == []


@in_trial
async def test_a_tunnel_names_its_origin_as_the_page_did(wire):
    urls = ["https://app.localhost/forbidden", "https://[::1]:80/forbidden", "http://[::1]:443/forbidden"]
    for url in urls:
        await wire.js("await fetch(argument, {mode: 'no-cors'})", url)
    assert [request.url for request in wire.handler.requests] == urls


@in_trial
async def test_nothing_passes_without_a_working_gate(wire):
    async def fail(request):
        raise KeyError(request.method)

    wire.handler.admit = fail
    assert await wire.js(POST, "/a") == 403
    assert wire.proxy.take_failure().args == ("POST",)
    wire.proxy.handler = None
    assert await wire.js(POST, "/a") == 403
    assert wire.site.ledger == []


@in_trial
async def test_drain_waits_for_a_write_and_its_answer_goes_to_its_own_gate(wire):
    release = asyncio.Event()

    async def slow(_):
        await release.wait()
        return web.Response(status=201)

    wire.site.routes["/slow"] = slow
    await wire.js("fetch('/slow', {method: 'POST'})")
    await until(lambda: wire.site.ledger)
    wire.proxy.handler = successor = NotingGate()
    assert not await wire.proxy.drain(0.05)
    release.set()
    assert await wire.proxy.drain()
    assert (wire.handler.statuses, successor.statuses) == ([201], [])


@both_schemes
@in_trial
async def test_a_write_runs_on_to_its_answer_after_its_page_has_closed(wire, scheme):
    release = asyncio.Event()

    async def slow(_):
        await release.wait()
        return web.Response(status=201)

    wire.site.routes["/slow"] = slow
    await wire.js("fetch('/slow', {method: 'POST'})")
    await until(lambda: wire.site.ledger)
    await wire.page.context.close()
    assert not await wire.proxy.drain(0.05)
    release.set()
    assert await wire.proxy.drain()
    assert (wire.handler.statuses, wire.handler.causes) == ([201], [])


@both_schemes
@in_trial
async def test_a_closing_page_is_judged(wire, scheme):
    await wire.js("onpagehide = () => ['/forbidden', '/bye'].map(path => navigator.sendBeacon(path, 'last'))")
    await wire.page.close()
    await until(lambda: len(wire.handler.requests) == 2)
    assert await wire.proxy.drain()
    assert [(arrival.target, arrival.body) for arrival in wire.site.ledger] == [("/bye", b"last")]


async def send_and_hang_up(wire, path, body, length):
    """In one packet with the ends of the handshake and the session, which Chromium cannot be made to do."""
    reader, writer = await asyncio.open_connection(*wire.proxy.url.removeprefix("http://").split(":"))
    scheme, authority = wire.origin.split("://")
    rest = f"HTTP/1.1\r\nHost: {authority}\r\nContent-Length: {length}\r\n\r\n{body}"
    if scheme == "http":
        writer.write(f"POST {wire.origin}{path} {rest}".encode())
    else:
        writer.write(f"CONNECT {authority} HTTP/1.1\r\n\r\n".encode())
        await reader.readuntil(b"\r\n\r\n")
        trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
        inward, outward = ssl.MemoryBIO(), ssl.MemoryBIO()
        tls = trusting.wrap_bio(inward, outward)
        while True:
            with suppress(ssl.SSLWantReadError):
                tls.do_handshake()
                break
            writer.write(outward.read())
            inward.write(await reader.read(65536))
        tls.write(f"POST {path} {rest}".encode())
        with suppress(ssl.SSLWantReadError):
            tls.unwrap()
        writer.write(outward.read())
    writer.close()


@both_schemes
@in_trial
async def test_a_request_is_judged_though_its_sender_has_gone(wire, scheme):
    for count in range(1, 11):
        await send_and_hang_up(wire, "/whole", "body", 4)
        assert await wire.proxy.drain()
        assert [arrival.body for arrival in wire.site.ledger] == [b"body"] * count
    await send_and_hang_up(wire, "/part", "body", 400)
    assert await wire.proxy.drain()
    assert (wire.handler.requests[-1].body, wire.handler.requests[-1].truncated) == (b"body", True)
    assert (wire.handler.statuses[-1], wire.handler.causes, wire.site.arrivals("/part")) == (
        NO_ANSWER,
        [],
        [],
    )


@both_schemes
@in_trial
async def test_a_body_beyond_the_limit_is_judged_by_its_start(wire, scheme, monkeypatch):
    monkeypatch.setattr(exchange, "HELD_BYTES", 1_500_000)
    upload = "return (await fetch('/up', {method: 'POST', body: argument.padEnd(4e6, '0123456')})).status"
    assert [await wire.js(upload, start) for start in ("forbidden", "")] == [403, 200]
    whole = (b"0123456" * 600_000)[:4_000_000]
    assert [arrival.body == whole for arrival in wire.site.ledger] == [True]
    assert wire.handler.requests[1].truncated
    assert wire.handler.requests[1].body == whole[:1_500_000]


@in_trial
async def test_a_write_is_sent_once_when_the_server_drops_it(wire):
    wire.site.answer_raw("/drop", b"")
    for method in ("POST", "PUT", "DELETE"):
        await wire.js("await (await fetch('/warm')).text()")
        assert await wire.js("return (await fetch('/drop', {method: argument})).status", method) == 502
    assert [arrival.method for arrival in wire.site.arrivals("/drop")] == ["POST", "PUT", "DELETE"]
    assert ["closed the connection" in cause for cause in wire.handler.causes] == [True] * 3


@in_trial
async def test_an_unreachable_server_is_explained_to_gate_and_page(wire):
    with refusing_port() as port:
        refused = await wire.page.goto(f"http://127.0.0.1:{port}/")
    assert (refused.status, await refused.text()) == (502, wire.handler.causes[0])
    assert "app.start" in wire.handler.causes[0]
    impostor = Site()
    async with impostor.serving(trustme.CA()) as origin:
        assert (await wire.page.goto(origin)).status == 502
    assert "app.ca_file" in wire.handler.causes[-1]
    assert impostor.ledger == []


@both_schemes
@in_trial
async def test_cut_ends_what_is_open_and_nothing_is_sent_again(wire, scheme):
    hanging = set()

    async def hang(request):
        hanging.add(request.method)
        try:
            if request.method == "GET":
                await web.StreamResponse(headers={"Content-Type": "text/event-stream"}).prepare(request)
            await asyncio.Event().wait()
        finally:
            hanging.remove(request.method)

    wire.site.routes["/hang"] = hang
    await wire.js("""
        window.write = fetch('/hang', {method: 'POST'}).then(response => response.status);
        window.stream = (await fetch('/hang')).text().catch(() => 'broken')""")
    await until(lambda: len(hanging) == 2)
    await wire.proxy.cut()
    assert await wire.js("return [await write, await stream]") == [503, "broken"]
    await until(lambda: not hanging)
    assert (len(wire.site.ledger), wire.handler.statuses) == (2, [200, NO_ANSWER])
    assert await wire.js(POST, "/after") == 200


@in_trial
async def test_the_browsers_calls_home_end_at_the_proxy(wire):
    wire.proxy.handler = None
    for url in BROWSERS_OWN:
        async with wire.page.expect_response(url) as answer:
            await wire.js("await fetch(argument, {mode: 'no-cors'}).catch(() => {})", url)
        assert (await answer.value).status == 204


@in_trial
async def test_the_canary_leaves_no_trace(wire):
    page = await wire.page.context.new_page()
    await wire.proxy.check_canary(page)
    assert (page.url, await page.evaluate("history.length"), wire.handler.requests) == ("about:blank", 1, [])


@in_trial
async def test_the_canary_notices_a_context_that_goes_direct(wire):
    bypassing = {"server": wire.proxy.url, "bypass": "127.0.0.1"}
    async with await wire.browser.new_context(proxy=bypassing) as context:
        page = await context.new_page()
        with pytest.raises(DeskCertError, match="does not pass through"):
            await wire.proxy.check_canary(page)
