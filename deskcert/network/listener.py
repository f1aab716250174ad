"""The proxy's listening end. It accepts the browser's connections and ends its CONNECT tunnels itself."""

import asyncio
import base64
import hashlib
import re
import socket
import ssl
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

import trustme
from aiohttp import StreamReader, web
from aiohttp.abc import AbstractStreamWriter
from aiohttp.http import RawRequestMessage
from aiohttp.http_exceptions import BadHttpMethod
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from yarl import URL

from deskcert.model.errors import DeskCertError
from deskcert.network.client import HEAD_LIMITS

CONNECT = re.compile(rb"CONNECT ([^\s/?#@]+:\d+) HTTP/1\.[01]\r\n")
UNUSUAL_METHOD = re.compile(rb"(?!(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) )[\w!#$%&'*+.^`|~-]+(?= )")
SERVING = {"access_log": None, "auto_decompress": False, **HEAD_LIMITS}
TLS_HANDSHAKE = b"\x16"
# Bytes that have been read reach their handler in fewer turns of the event loop than this.
HANDOVER_TURNS = 12
# A new connection is about to carry a request, unless the browser opened it only in case.
FIRST_REQUEST_SECONDS = 0.1


async def hand_over() -> None:
    for _ in range(HANDOVER_TURNS):
        await asyncio.sleep(0)


class Connection(web.RequestHandler):
    """One connection from the browser, from the point where it speaks HTTP."""

    def __init__(
        self,
        server: web.Server,
        origin: str | None,
        on_data: Callable[[], None],
        on_failure: Callable[[Exception], None],
    ) -> None:
        loop = asyncio.get_running_loop()
        super().__init__(server, loop=loop, **SERVING)
        self.origin = origin
        """Where its tunnel leads. Outside a tunnel, each request names its own origin."""
        self.hung_up: asyncio.Future[None] = loop.create_future()
        self._on_data = on_data
        self._on_failure = on_failure
        self._reading_head = False
        self._last_body: StreamReader | None = None
        self._unusual_method: str | None = None

    def data_received(self, data: bytes) -> None:
        self._on_data()
        if data and not self._reading_head and (self._last_body is None or self._last_body.is_eof()):
            self._reading_head = True
            # A script may use any word as a method. aiohttp's parser would turn it away unjudged.
            if method := UNUSUAL_METHOD.match(data):
                self._unusual_method = method[0].decode().upper()
                data = b"POST" + data[method.end() :]
        super().data_received(data)

    def head_parsed(self, message: RawRequestMessage, body: StreamReader) -> RawRequestMessage:
        """Returns the head with the method that the browser used."""
        method, self._unusual_method = self._unusual_method, None
        self._reading_head, self._last_body = False, body
        return message._replace(method=method) if method else message

    def handle_error(
        self,
        request: web.BaseRequest,
        status: int = 500,
        exc: BaseException | None = None,
        message: str | None = None,
    ) -> web.StreamResponse:
        # What is not HTTP at all, such as WebRTC over TCP, is no request, and no verdict depends on it.
        if not isinstance(exc, BadHttpMethod):
            self._on_failure(
                DeskCertError(
                    "A request was not valid HTTP, so it was stopped but could not be judged. Look for "
                    "control characters in the headers that the page or the agent sets."
                )
            )
        refusal = web.Response(status=status, text="DeskCert refused this request: it is not valid HTTP.")
        refusal.force_close()
        return refusal

    def connection_lost(self, exc: BaseException | None) -> None:
        # aiohttp discards what it has not yet handled, and a closing page hangs up right after its beacon.
        # Waiting keeps that request from depending on the order of two callbacks.
        self._ending = asyncio.create_task(self._end(exc))

    async def _end(self, exc: BaseException | None) -> None:
        await hand_over()
        super().connection_lost(exc)
        self.hung_up.set_result(None)


class Incoming(web.BaseRequest):
    """A request with its target exactly as it was written."""

    connection: Connection
    target: str
    origin: str | None
    """None if the target names its own."""


class Listener:
    """Listens as a proxy on a free port or, given `origins` that share a port, in their server's place."""

    def __init__(
        self,
        handle: Callable[[Incoming], Awaitable[web.StreamResponse]],
        on_failure: Callable[[Exception], None],
        origins: Sequence[str] = (),
    ) -> None:
        self._on_failure = on_failure
        self._origins = origins
        self._loop = asyncio.get_running_loop()
        self._tls, self.spki = _ephemeral_identity()
        self._server = web.Server(handle, request_factory=self._incoming)  # type: ignore[arg-type]
        self._socket = _listen_at(URL(origins[0] if origins else "http://127.0.0.1:0"))
        self._socket.setblocking(False)
        self.port: int = self._socket.getsockname()[1]
        self.arrivals = 0
        """Goes up whenever a connection or bytes arrive."""
        self._connections: set[asyncio.Task[None]] = set()
        self._expected_until: dict[socket.socket, float] = {}
        self._loop.add_reader(self._socket, self._accept)

    @property
    def expects_request(self) -> bool:
        now = self._loop.time()
        return any(now < until for until in self._expected_until.values())

    async def hang_up(self) -> None:
        connections = list(self._connections)
        for task in connections:
            task.cancel()
        await asyncio.gather(*connections, return_exceptions=True)

    def stop_accepting(self) -> None:
        self._loop.remove_reader(self._socket)
        self._socket.close()

    def _incoming(
        self,
        message: RawRequestMessage,
        body: StreamReader,
        connection: Connection,
        writer: AbstractStreamWriter,
        task: asyncio.Task[None],
    ) -> Incoming:
        request = Incoming(connection.head_parsed(message, body), body, connection, writer, task, self._loop)
        request.connection, request.target = connection, message.path
        request.origin = self._origin_for(request.headers.get("Host", "")) or connection.origin
        return request

    def _origin_for(self, host: str) -> str | None:
        """Whatever a client asks for, it gets no further than one of these."""
        named = [origin for origin in self._origins if origin.endswith(f"//{host.lower()}")]
        return next(iter(named or self._origins), None)

    def _accept(self) -> None:
        try:
            client, _ = self._socket.accept()
        except (BlockingIOError, ConnectionError):
            return
        self.arrivals += 1
        client.setblocking(False)
        self._expected_until[client] = self._loop.time() + FIRST_REQUEST_SECONDS
        task = asyncio.create_task(self._serve(client))
        self._connections.add(task)

        def forget(_: object) -> None:
            self._connections.discard(task)
            self._expected_until.pop(client, None)
            client.close()

        task.add_done_callback(forget)

    async def _serve(self, client: socket.socket) -> None:
        def on_data() -> None:
            self.arrivals += 1
            self._expected_until.pop(client, None)

        with suppress(OSError):
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            origin, tls = None, None
            first = await self._peek(client)
            self._expected_until[client] = float("inf")
            if self._origins:
                tls = self._tls if first.startswith(TLS_HANDSHAKE) else None
            elif first.startswith(b"CONNECT "):
                origin, tls = await self._open_tunnel(client)
            connection = Connection(self._server, origin, on_data, self._on_failure)
            transport, _ = await self._loop.connect_accepted_socket(lambda: connection, client, ssl=tls)
            if client in self._expected_until:
                self._expected_until[client] = self._loop.time() + FIRST_REQUEST_SECONDS
            try:
                await asyncio.shield(connection.hung_up)
            finally:
                if not connection.hung_up.done():
                    transport.abort()
                    await connection.hung_up

    async def _open_tunnel(self, client: socket.socket) -> tuple[str, ssl.SSLContext | None]:
        """Agrees to the tunnel without dialling: only the requests inside it say enough to be judged."""
        head = b""
        while not head.endswith(b"\r\n\r\n"):
            more = await self._loop.sock_recv(client, 4096)
            head += more
            if not more or len(head) > HEAD_LIMITS["max_field_size"]:
                raise ConnectionAbortedError
        if not (line := CONNECT.match(head)):
            raise ConnectionAbortedError
        authority = line[1].decode("latin-1")
        await self._loop.sock_sendall(client, b"HTTP/1.1 200 Connection established\r\n\r\n")
        if (await self._peek(client)).startswith(TLS_HANDSHAKE):
            return f"https://{authority.removesuffix(':443')}", self._tls
        return f"http://{authority.removesuffix(':80')}", None

    async def _peek(self, client: socket.socket) -> bytes:
        readable = asyncio.Event()
        self._loop.add_reader(client, readable.set)
        try:
            await readable.wait()
        finally:
            self._loop.remove_reader(client)
        return client.recv(len(b"CONNECT "), socket.MSG_PEEK)


def _listen_at(url: URL) -> socket.socket:
    host = url.host or ""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    address = host if ":" in host or re.fullmatch(r"127\.[\d.]+", host) else "127.0.0.1"
    return socket.create_server((address, url.explicit_port or 0), family=family, backlog=1024)


def _ephemeral_identity() -> tuple[ssl.SSLContext, str]:
    """One certificate for every host, and the hash of its key, by which the browser trusts it."""
    issued = trustme.CA().issue_cert("deskcert.invalid")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    # Writing a ticket to a browser that has hung up would end the connection before its request is read.
    context.num_tickets = 0
    issued.configure_cert(context)
    key = x509.load_pem_x509_certificate(issued.cert_chain_pems[0].bytes()).public_key()
    digest = hashlib.sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).digest()
    return context, base64.b64encode(digest).decode()
