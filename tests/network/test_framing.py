"""A page gets from a sloppy server, through the proxy, what it gets without it."""

import asyncio
import gzip
from contextlib import asynccontextmanager, closing, suppress

import pytest
from multidict import CIMultiDict
from yarl import URL

from deskcert.network.client import Client, UnreachableError
from deskcert.network.reply_framing import Framer, InvalidReplyError
from tests.support.wire import in_trial, running_wire, until

pytestmark = pytest.mark.xdist_group("framing")


@pytest.fixture(scope="module")
def wire(tmp_path_factory):
    yield from running_wire(tmp_path_factory.mktemp("wire"))


OK = b"HTTP/1.1 200 OK\r\n"
BODY = b"Content-Length: 2\r\n\r\nok"
CHUNKED = b"Transfer-Encoding: chunked\r\n"
CHUNKS = b"\r\n2\r\nok\r\n0\r\n\r\n"
TAKEN = {
    "204-with-body": b"HTTP/1.1 204 No Content\r\n" + BODY,
    "204-with-chunks": b"HTTP/1.1 204 No Content\r\n" + CHUNKED + CHUNKS,
    "204-with-unsized-body": b"HTTP/1.1 204 No Content\r\n\r\nok",
    "205-with-body": b"HTTP/1.1 205 Reset Content\r\n" + BODY,
    "304-with-body": b"HTTP/1.1 304 Not Modified\r\n" + BODY,
    "head-with-body": OK + BODY,
    "head-with-chunks": OK + CHUNKED + CHUNKS,
    "past-length": OK + BODY + b" and more",
    "past-length-and-close": OK + b"Connection: close\r\n" + BODY + b" and more",
    "past-chunks": OK + CHUNKED + CHUNKS + b"and more",
    "two-replies": OK + BODY + b"HTTP/1.1 500 Oops\r\n" + BODY,
    "length-twice": OK + b"Content-Length: 2\r\n" + BODY,
    "length-listed": OK + b"Content-Length: 2, 2\r\n\r\nok",
    "length-no-number": OK + b"Content-Length: two\r\n\r\nok",
    "length-negative": OK + b"Content-Length: -1\r\n\r\nok",
    "length-signed": OK + b"Content-Length: +1\r\n\r\nok",
    "length-empty": OK + b"Content-Length:\r\n\r\nok",
    "length-and-chunks": OK + b"Content-Length: 9\r\nContent-Length: 7\r\n" + CHUNKED + CHUNKS,
    "chunked-twice": OK + CHUNKED + CHUNKED + CHUNKS,
    "chunked-first": OK + b"Transfer-Encoding: Chunked, identity\r\n" + CHUNKS,
    "chunked-in-1.0": b"HTTP/1.0 200 OK\r\n" + CHUNKED + b"\r\nok",
    "identity": OK + b"Transfer-Encoding: identity\r\n" + BODY,
    "loose-chunks": OK + CHUNKED + b"\r\n01 \no\n1;a=\x01 b\r\nk\r\n0\r\nno trailer\r\n\n",
    "space-before-colon": OK + b"X-A : 1\r\n" + BODY,
    "space-in-name": OK + b"X A: 1\r\nX-\xe9: 2\r\n: 3\r\nX-B: 4\r\n" + BODY,
    "no-colon": OK + b"warning\r\nX-A: 1\r\n" + BODY,
    "padded": OK + b"X-A:\t 1 \r\nX-B:\r\nContent-Length:  2 \r\n\r\nok",
    "folded": OK + b"X-A: 1\r\n\t 2\r\n" + BODY,
    "folded-first": OK + b" X-A: 1\r\n" + BODY,
    "control-characters": OK + b"X-A: a\x01\x7fb\r\n" + BODY,
    "bare-lf": b"HTTP/1.1 200 OK\nX-A: 1\nContent-Length: 2\n\nok",
    "bare-cr": OK + b"X-A: 1\rX-B: 2\r\r\n" + BODY,
    "stray-bytes": b"\xef\xbb\xbf\n" + OK + BODY,
    "blank-lines": b"\r\n\r\n" + OK + BODY,
    "no-reason": b"HTTP/1.1 201\r\n" + BODY,
    "odd-reason": b"HTTP/1.1   201Made \x01it\r\n" + BODY,
    "no-status": b"HTTP/1.1\r\n" + BODY,
    "lower-case": b"http/1.1 200 OK\r\n" + BODY,
    "other-version": b"HTTP/2 200 OK\r\n" + BODY,
    "continue": b"HTTP/1.1 100 Continue\r\nContent-Length: 0\r\n\r\n" + OK + BODY,
    "no-blank-line": OK + b"X-A: 1\r\n",
    "length-before-gzip": OK
    + b"Content-Encoding: gzip\r\nContent-Length: 200\r\n\r\n"
    + gzip.compress(b"ok" * 100),
}
REFUSED = {
    "lengths": (OK + b"Content-Length: 1\r\n" + BODY, "Content-Length headers that disagree"),
    "nul": (OK + b"X-A: a\0b\r\n" + BODY, "NUL byte"),
    "no-http": (b"<h1>Hello</h1>", "does not begin with a status line"),
    "long-head": (OK + b"X-A: " + b"a" * 300_000 + b"\r\n" + BODY, "longer than 256 KB"),
    "chunk-size": (OK + CHUNKED + b"\r\nok\r\n", "does not begin with its size"),
    "chunk-length": (OK + CHUNKED + b"\r\n1\r\nok\r\n0\r\n\r\n", "longer than its size says"),
    "short": (OK + b"Content-Length: 9\r\n\r\nok", "broke off"),
}
FETCH_EACH = """
    const seen = {};
    for (const name of argument)
      seen[name] = await fetch(`/${name}`, {method: /^head/.test(name) ? 'HEAD' : 'GET'})
        .then(async r => r.status == 502 ? 'refused' :
            [r.status, r.statusText, [...r.headers].filter(([name]) => /^x/.test(name)), await r.text()])
        .catch(() => 'refused');
    return seen"""


@asynccontextmanager
async def direct_page(wire):
    bypassing = {"server": wire.proxy.url, "bypass": "127.0.0.1"}
    async with await wire.browser.new_context(proxy=bypassing) as context:
        wire.page = await context.new_page()
        await wire.page.goto(wire.origin)
        yield


@in_trial
async def test_the_proxy_takes_and_refuses_what_chromium_does(wire):
    replies = TAKEN | {name: reply for name, (reply, _) in REFUSED.items()}
    for name, reply in replies.items():
        wire.site.answer_raw(f"/{name}", reply)
    proxied = await wire.js(FETCH_EACH, list(replies))
    async with direct_page(wire):
        direct = await wire.js(FETCH_EACH, list(replies))
    assert len(wire.handler.requests) == len(replies)
    assert proxied == direct
    assert [name for name, seen in proxied.items() if seen == "refused"] == list(REFUSED)


@in_trial
async def test_a_latin_1_header_arrives_unchanged(wire):
    await wire.js("""
        document.cookie = 'name=é';
        for (const method of ['GET', 'POST'])
            await fetch('/a', {method, headers: {'X-File': 'résumé.pdf'}})""")
    arrived = [
        [arrival.headers[name].encode(errors="surrogateescape") for name in ("X-File", "Cookie")]
        for arrival in wire.site.ledger
    ]
    assert arrived == [[b"r\xe9sum\xe9.pdf", b"name=\xc3\xa9"]] * 2
    assert wire.handler.requests[0].headers["x-file"] == "résumé.pdf"


@in_trial
async def test_an_invalid_reply_is_named_by_its_path_and_cause(wire):
    async with Client(None, {}) as upstream:
        for name, (reply, cause) in REFUSED.items():
            wire.site.answer_raw(f"/{name}", reply)
            with pytest.raises(UnreachableError, match=f"{wire.origin}/{name} .*{cause}"):
                await upstream.get(f"{wire.origin}/{name}?key=secret")


def body_of(pieces):
    emitted = []
    framer = Framer(emitted.append, head_only=False)
    for piece in pieces:
        framer.feed(piece)
    framer.feed_eof()
    head, *body = emitted
    return head, b"".join(piece.split(b"\r\n")[1] if b"chunked" in head else piece for piece in body)


@pytest.mark.parametrize("name", TAKEN)
def test_a_reply_reads_the_same_byte_by_byte(name):
    reply = TAKEN[name]
    assert body_of(reply[at : at + 1] for at in range(len(reply))) == body_of([reply])


def test_an_endless_line_between_chunks_is_refused():
    with pytest.raises(InvalidReplyError, match="has no end"):
        body_of([OK + CHUNKED + b"\r\n", b"0" * 300_000])


@pytest.mark.parametrize(
    ("method", "first", "late", "connections"),
    [
        ("GET", OK + BODY, b"", [0, 0]),
        ("GET", b"HTTP/1.1 304 Not Modified\r\n\r\n", b"", [0, 0]),
        ("GET", OK + BODY + OK, b"Content-Length: 5\r\n\r\nstale", [0, 1]),
        ("GET", b"HTTP/1.1 204 No Content\r\nContent-Length: 40\r\n\r\n", OK + BODY, [0, 1]),
        ("HEAD", OK + b"Content-Length: 40\r\n\r\n", OK + BODY, [0, 1]),
        ("GET", OK + BODY, b" and much more", [0, 0, 1]),
    ],
)
def test_surplus_bytes_never_answer_the_next_request(method, first, late, connections):
    """The server sends `late` only once the next request has come on the same connection."""
    opened, asked = [], []

    async def serve(reader, writer):
        opened.append(writer)
        with closing(writer), suppress(asyncio.IncompleteReadError, ConnectionError):
            while await reader.readuntil(b"\r\n\r\n"):
                asked.append(opened.index(writer))
                stale = late if asked[-1] == 0 else b""
                writer.write(first if len(asked) == 1 else stale + OK + b"Content-Length: 5\r\n\r\nfresh")

    async def ask_twice():
        async with await asyncio.start_server(serve, "127.0.0.1") as server, Client(None, {}) as upstream:
            url = URL(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/")
            for each in (method, "GET"):
                async with await upstream.send(each, url, CIMultiDict(), None) as response:
                    body = await response.read()
        await until(lambda: all(writer.is_closing() for writer in opened))
        return body

    assert (asyncio.run(ask_twice()), asked) == (b"fresh", connections)
