"""Carries whole WebSocket messages between the browser and a server."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from aiohttp import ClientResponse, ClientWebSocketResponse, WSMsgType, web
from multidict import CIMultiDict

from deskcert.network.exchange import HOP_BY_HOP, Exchange
from deskcert.network.port_map import PortMap, PortSwap

CLOSING_SECONDS = 5

Socket = web.WebSocketResponse | ClientWebSocketResponse


def wants_websocket(exchange: Exchange) -> bool:
    return exchange.incoming.headers.get("Upgrade", "").lower() == "websocket"


def offered_protocols(exchange: Exchange) -> list[str]:
    return exchange.incoming.headers.get("Sec-WebSocket-Protocol", "").replace(",", " ").split()


def without_handshake(headers: CIMultiDict[str]) -> CIMultiDict[str]:
    """Each side has a handshake of its own, with its own key and no compression."""
    return CIMultiDict(
        (name, value)
        for name, value in headers.items()
        if name.lower() not in HOP_BY_HOP and not name.lower().startswith("sec-websocket-")
    )


async def relay_websocket(
    exchange: Exchange,
    answer: ClientResponse,
    server: ClientWebSocketResponse,
    from_browser: Callable[[bytes], bool],
    from_server: Callable[[bytes], bool],
    ports: PortMap,
) -> None:
    """Each callback says whether a message goes on."""
    browser = web.WebSocketResponse(
        protocols=[server.protocol] if server.protocol else (),
        autoclose=False,
        compress=False,
        max_msg_size=0,
    )
    browser.headers.extend(ports.from_app.headers(without_handshake(CIMultiDict(answer.headers))))
    try:
        await browser.prepare(exchange.incoming)
    except ConnectionError:
        return
    outward = asyncio.create_task(_carry(browser, server, from_browser, ports.to_app))
    inward = asyncio.create_task(_carry(server, browser, from_server, ports.from_app))
    try:
        ended, _ = await asyncio.wait((outward, inward), return_when=asyncio.FIRST_COMPLETED)
        if all(direction.result() for direction in ended):
            await asyncio.wait((outward, inward), timeout=CLOSING_SECONDS)
        exchange.hang_up()
        # What the browser has already sent is still judged.
        await asyncio.wait((outward,), timeout=CLOSING_SECONDS)
    finally:
        outward.cancel()
        inward.cancel()
        await asyncio.gather(outward, inward, return_exceptions=True)


async def _carry(source: Socket, sink: Socket, passes: Callable[[bytes], bool], swap: PortSwap) -> bool:
    """True if the source closed in good order, False if it broke off."""
    while True:
        message = await source.receive()
        if message.type is WSMsgType.CLOSE:
            data = message.data.to_bytes(2) + (message.extra or "").encode() if message.data else b""
        elif message.type in (WSMsgType.TEXT, WSMsgType.BINARY):
            data = message.data.encode() if message.type is WSMsgType.TEXT else bytes(message.data)
            if not passes(data):
                continue
        else:
            return False
        with suppress(ConnectionError):
            await sink.send_frame(swap.data(data), message.type)
        if message.type is WSMsgType.CLOSE:
            return True
