import asyncio

import pytest
from aiohttp import WSMsgType, web

from tests.support.wire import NotingGate, in_trial, running_wire, until

pytestmark = pytest.mark.xdist_group("websocket_relay")
both_schemes = pytest.mark.parametrize("scheme", ["http", "https"])


@pytest.fixture(scope="module")
def wire(tmp_path_factory):
    yield from running_wire(tmp_path_factory.mktemp("wire"))


OPEN = """
    window.socket = new WebSocket(argument, ['one', 'two']);
    socket.binaryType = 'arraybuffer';
    window.next = () => new Promise(done => socket.onmessage = event => done(event.data));
    window.ended = new Promise(done => socket.onclose = e => done([e.code, e.reason, e.wasClean]));
    return Promise.race([ended, new Promise(done => socket.onopen = () => done(socket.protocol))])"""


async def open_echo(wire):
    """Returns the server's record of messages, and of the close."""
    received = []

    async def echo(request):
        socket = web.WebSocketResponse(protocols=["two"], max_msg_size=0)
        socket.set_cookie("socket", "yes")
        await socket.prepare(request)
        while (message := await socket.receive()).type in (WSMsgType.TEXT, WSMsgType.BINARY):
            received.append(message.data)
            if message.data == "close":
                await socket.close(code=4001, message="adiós".encode())
            elif message.data == "crash":
                request.transport.abort()
            else:
                await (socket.send_str if message.type is WSMsgType.TEXT else socket.send_bytes)(message.data)
        received.append((message.data, message.extra))
        return socket

    wire.site.routes["/echo"] = echo
    assert await wire.js(OPEN, "/echo?room=1") == "two"
    return received


@both_schemes
@in_trial
async def test_a_refused_message_is_dropped_and_the_socket_lives(wire, scheme):
    await wire.js("document.cookie = 'page=yes'")
    received = await open_echo(wire)
    assert await wire.js("""
        socket.send('forbidden');
        socket.send(new TextEncoder().encode('forbidden'));
        socket.send('x'.repeat(131068) + 'forbidden' + 'x'.repeat(300000));
        socket.send('día');
        return [await next(), document.cookie]""") == ["día", "page=yes; socket=yes"]
    assert received == ["día"]
    assert [message.url for message in wire.handler.messages] == [f"{wire.origin}/echo?room=1"] * 4
    assert (wire.handler.statuses, wire.handler.server_messages) == ([101], 1)
    assert wire.site.ledger[0].headers["Cookie"] == "page=yes"
    assert wire.site.ledger[0].headers["Origin"] == wire.origin


@in_trial
async def test_a_big_message_and_the_browsers_close_arrive(wire):
    received = await open_echo(wire)
    assert await wire.js("socket.send(new Uint8Array(5e6)); return (await next()).byteLength") == 5_000_000
    assert (await wire.js("socket.close(4000, 'done'); return ended"))[2]
    await until(lambda: len(received) == 2)
    assert (received[0] == bytes(5_000_000), received[1]) == (True, (4000, "done"))


@in_trial
async def test_the_page_learns_how_the_server_closed(wire):
    for order, ending in (("close", [4001, "adiós", True]), ("crash", [1006, "", False])):
        await open_echo(wire)
        assert await wire.js("socket.send(argument); return ended", order) == ending


@in_trial
async def test_a_handshake_is_not_redirected_or_let_past_a_refusal(wire):
    wire.site.answer("/moved", status=302, headers={"Location": "/forbidden"})
    for path in ("/moved", "/forbidden"):
        assert await wire.js(OPEN, path) == [1006, "", False]
    assert [arrival.target for arrival in wire.site.ledger] == ["/moved"]
    assert (wire.handler.statuses, wire.handler.causes) == ([302, 403], [])


@in_trial
async def test_a_message_needs_a_working_gate_at_its_own_moment(wire):
    received = await open_echo(wire)
    failed = asyncio.Event()

    def fail(message):
        failed.set()
        raise KeyError(message.data)

    wire.handler.admit_message = fail
    await wire.js("socket.send('first')")
    await failed.wait()
    assert wire.proxy.take_failure().args == (b"first",)
    wire.proxy.handler = successor = NotingGate()
    assert await wire.js("socket.send('second'); return next()") == "second"
    assert received == ["second"]
    assert [message.data for message in successor.messages] == [b"second"]
    await wire.proxy.cut()
    assert (await wire.js("return ended"))[0] == 1006
