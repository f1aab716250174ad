import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskcert.policy.matching.origins import is_listed, is_private_host, origin_of


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("HTTP://App.Example.Test:80/a?b#c", "http://app.example.test"),
        ("https://app.test:443", "https://app.test"),
        ("https://app.test:80/", "https://app.test:80"),
        ("http://app.test:08000", "http://app.test:8000"),
        ("http://app.test.:8000/", "http://app.test:8000"),
        ("ws://app.test/socket", "http://app.test"),
        ("wss://app.test:443/socket", "https://app.test"),
        ("http://app.test:secret@other.test/", "http://other.test"),
        ("http://other.test\\@app.test/", "http://other.test"),
        ("http://other.test#@app.test/", "http://other.test"),
        (" ht\ttp://app.test\n", "http://app.test"),
        ("http://[0:0:0:0:0:0:0:1]:8000/", "http://[::1]:8000"),
        ("http://0x7f.1/", "http://127.0.0.1"),
        ("http://%61pp.test/", "http://app.test"),
        ("https://bücher.test", "https://xn--bcher-kva.test"),
        ("https://straße.test", "https://xn--strae-oqa.test"),
        ("http://[broken/", "http://[broken"),
        ("about:blank", "about:"),
        ("file:///etc/hosts", "file:"),
        ("/relative", ""),
    ],
)
def test_origin_of(url, origin):
    assert origin_of(url) == origin


@pytest.mark.parametrize(
    ("origin", "pattern", "listed"),
    [
        ("https://app.test", "https://App.test:443/", True),
        ("https://a.b.app.test", "https://*.app.test", True),
        ("https://app.test", "https://*.app.test", False),
        ("https://evilapp.test", "https://*.app.test", False),
        ("https://a.app.test.evil.test", "https://*.app.test", False),
        ("https://a.app.test:8443", "https://*.app.test", False),
        ("https://a.app.test:8443", "https://*.app.test:*", True),
        ("http://app.test", "https://app.test", False),
        ("http://localhost:3000", "http://localhost:*/", True),
        ("http://localhost", "http://localhost:*", True),
        ("http://127.0.0.1:3000", "http://localhost:*", False),
        ("http://[::1]:3000", "http://[::1]:*", True),
        ("http://app.test:81", "http://app.test", False),
        ("", "", False),
        ("file:", "file:", False),
    ],
)
def test_is_listed(origin, pattern, listed):
    assert is_listed(origin, ["https://unrelated.test", pattern]) is listed


def test_private_hosts():
    private = """
        localhost LOCALHOST. app.localhost printer.local db.internal 127.0.0.1 127.1 2130706433 0x7f000001
        0177.0.0.1 0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.1.1 100.64.0.1 ::1 [::1] ::
        fd12::1 fe80::1%eth0 ::ffff:10.0.0.1 [::ffff:7f00:1] 64:ff9b::a00:1 2002:a00:1:: １２７.０.０.１
    """
    public = """
        example.com localhost.example.com notlocalhost 8.8.8.8 172.32.0.1 100.128.0.1 10.0.0.1.example.com
        2606:4700::1 ::ffff:8.8.8.8 999.0.0.1
    """
    assert [host for host in private.split() if not is_private_host(host)] == []
    assert [host for host in public.split() if is_private_host(host)] == []


@settings(derandomize=True, database=None, deadline=None)
@given(st.sampled_from(["", "http://", "wss://["]), st.text() | st.text("0x19.:@[]%/ß"))
def test_nothing_unlisted_passes_or_raises(start, rest):
    assert not is_listed(origin_of(start + rest), ["https://app.test"])
