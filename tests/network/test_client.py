import asyncio
import base64
import functools
import gzip
from contextlib import asynccontextmanager, closing, suppress

import pytest
import trustme
from aiohttp import web
from multidict import CIMultiDict
from yarl import URL

from deskcert.model.errors import DeskCertError
from deskcert.network import client as client_module
from deskcert.network.client import Client, UnreachableError
from tests.support.wire import Site, refusing_port

CA = trustme.CA()


def on_a_loop(test):
    @functools.wraps(test)
    def run(**fixtures):
        asyncio.run(asyncio.wait_for(test(**fixtures), 30))

    return run


@pytest.fixture
def ca_file(tmp_path):
    CA.cert_pem.write_to_path(tmp_path / "ca.pem")
    return tmp_path / "ca.pem"


@pytest.fixture
def site():
    async def greet(request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_str("hello")
        await socket.receive()
        return socket

    site = Site()
    site.routes["/socket"] = greet
    return site


async def greeting(upstream, origin):
    async with upstream.websocket(URL(f"{origin}/socket"), CIMultiDict(), ()) as (_, socket):
        return await socket.receive_str()


@asynccontextmanager
async def office_proxy(asked):
    """A proxy that wants the login `me` and `p@ss`. Yields its host and port."""

    async def pipe(reader, writer):
        with closing(writer), suppress(ConnectionError):
            while data := await reader.read(65536):
                writer.write(data)

    async def serve(reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        method, target, _ = head.decode().split(" ", 2)
        asked.append(f"{method} {target}")
        if base64.b64encode(b"me:p@ss") not in head:
            writer.write(b"HTTP/1.1 407 Who\r\nContent-Length: 0\r\n\r\n")
            writer.close()
            return
        port = URL(f"//{target}" if method == "CONNECT" else target).port
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        if method == "CONNECT":
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            far_writer.write(head)
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    async with await asyncio.start_server(serve, "127.0.0.1") as server:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}"


@on_a_loop
async def test_get_unpacks_and_neither_follows_nor_remembers(site, monkeypatch):
    headers = {"Content-Encoding": "gzip", "Location": "/next", "Set-Cookie": "a=1"}
    site.answer("/", status=302, body=gzip.compress(b"moved"), headers=headers)
    async with site.serving() as origin, Client(None, {}) as upstream:
        named = origin.replace("127.0.0.1", "tenant.localhost")
        assert await upstream.get(named) == (302, b"moved")
        await upstream.get(named, {"accept": "text/csv"})
        assert [arrival.headers.getall("Accept") for arrival in site.ledger] == [["*/*"], ["text/csv"]]
        assert "Cookie" not in site.ledger[1].headers
        monkeypatch.setattr(client_module, "GET_BYTES", 4)
        with pytest.raises(UnreachableError, match="Use a URL that returns less"):
            await upstream.get(origin)


@on_a_loop
async def test_a_certificate_is_verified(site, ca_file):
    async with site.serving(CA) as origin:
        for file, url in ((None, origin), (ca_file, origin.replace("127.0.0.1", "localhost"))):
            async with Client(file, {}) as upstream:
                with pytest.raises(UnreachableError, match=r"app\.ca_file"):
                    await upstream.get(url)
        assert site.ledger == []
        for trusting in (Client(ca_file, {}), Client(None, {"SSL_CERT_FILE": str(ca_file)})):
            async with trusting:
                assert (await trusting.get(origin))[0] == 200


@pytest.mark.parametrize(
    ("name", "problem"), [("absent.pem", "No such file"), ("note.pem", "no certificate")]
)
@on_a_loop
async def test_a_bad_ca_file_is_named(tmp_path, name, problem):
    (tmp_path / "note.pem").write_text("ask the platform team")
    with pytest.raises(DeskCertError, match=rf"{name}: .*{problem}.*app\.ca_file"):
        await Client(tmp_path / name, {}).__aenter__()


@on_a_loop
async def test_each_failure_has_its_remedy(site):
    site.answer_raw("/noise", b"SSH-2.0\r\n\r\n")
    async with site.serving() as origin, Client(None, {}) as upstream:
        with refusing_port() as port:
            remedies = {
                f"http://me:secret@127.0.0.1:{port}/?key=secret": "start the app",
                origin.replace("http", "https"): "write http://",
                f"{origin}/noise": "not valid HTTP",
                "http://127.0.0.1:port/": "not a valid URL",
                "/health": "could not be sent",
            }
            for url, remedy in remedies.items():
                with pytest.raises(UnreachableError, match=remedy) as raised:
                    await upstream.get(url)
                assert "secret" not in str(raised.value)


@pytest.mark.parametrize("ca", [None, CA], ids=["http", "https"])
@on_a_loop
async def test_the_networks_proxy_carries_requests_and_sockets(site, ca_file, ca):
    asked = []
    async with site.serving(ca) as origin, office_proxy(asked) as office:
        variable = "HTTPS_PROXY" if ca else "http_proxy"
        environ = {variable: f"http://me:p%40ss@{office}"}
        async with Client(ca_file, environ) as upstream:
            async with await upstream.send("POST", URL(f"{origin}/a"), CIMultiDict(), b"x") as response:
                assert response.status == 200
            assert await greeting(upstream, origin) == "hello"
        tunnel = f"CONNECT {origin.removeprefix('https://')}"
        assert asked == ([tunnel] * 2 if ca else [f"POST {origin}/a", f"GET {origin}/socket"])

        async with Client(ca_file, environ, direct_origins=[origin]) as upstream:
            assert (await upstream.get(origin))[0] == 200
        assert len(asked) == 2

        async with Client(ca_file, {variable: f"me:wrong@{office}"}) as upstream:
            with pytest.raises(UnreachableError, match=f"407.*{variable.upper()}") as raised:
                await upstream.get(origin)
        assert "wrong" not in str(raised.value)
        assert len(site.ledger) == 3


@pytest.mark.parametrize(("ca", "host"), [(None, "127.0.0.1"), (CA, "127.0.0.1"), (CA, "app.localhost")])
@on_a_loop
async def test_a_refusing_loopback_host_is_tried_at_the_gateway(site, ca_file, ca, host):
    async def pieces():
        yield b"body"

    with refusing_port() as port:
        origin = f"{'https' if ca else 'http'}://{host}:{port}"
        async with Client(ca_file, {"DESKCERT_HOST_GATEWAY": "127.0.0.2"}) as upstream:
            with pytest.raises(UnreachableError, match=r"beyond loopback.*service container.*app\.start"):
                await upstream.get(origin)
            async with site.serving(ca, "127.0.0.2", port, names=[host]):
                url = URL(origin).with_path("/a%2f?", encoded=True)
                (await upstream.send("PUT", url, CIMultiDict(), pieces())).close()
                assert await greeting(upstream, origin) == "hello"
    assert [(arrival.target, arrival.body) for arrival in site.ledger] == [
        ("/a%2f?", b"body"),
        ("/socket", b""),
    ]
    assert {arrival.headers["Host"] for arrival in site.ledger} == {f"{host}:{port}"}
