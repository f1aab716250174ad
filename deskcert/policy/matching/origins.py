"""Origins as a browser sees them, and the lists that a suite keeps of them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_network
from urllib.parse import unquote

_WEB_SCHEMES = {"http": "http", "ws": "http", "https": "https", "wss": "https"}
_DEFAULT_PORTS = {"http": "80", "https": "443"}
_URL = re.compile(r"([a-z][a-z0-9+.-]*):[/\\]*([^/\\?#]*)")
_HOST_AND_PORT = re.compile(r"(\[.*\]|[^:]*):?(.*)")
_IPV4_PART = re.compile(r"0x[0-9a-f]{0,32}|0[0-7]{0,32}|[1-9][0-9]{0,10}")
_NAT64 = ip_network("64:ff9b::/96")
_LOCAL_NAMES = ("localhost", "localdomain", "ip6-localhost", "ip6-loopback", "local", "internal", "home.arpa")


def origin_of(url: str) -> str:
    """`scheme://host[:port]`; only `scheme:` for a URL that is not on the web, and "" for no URL."""
    scheme, host, port = _split(url)
    if scheme not in _DEFAULT_PORTS:
        return scheme and f"{scheme}:"
    return f"{scheme}://{host}" + ("" if port == _DEFAULT_PORTS[scheme] else f":{port}")


def is_listed(origin: str, patterns: Iterable[str]) -> bool:
    scheme, host, port = _split(origin)
    return bool(host) and any(
        scheme == listed_scheme
        and listed_port in (port, "*")
        and (host.endswith(listed_host[1:]) if listed_host.startswith("*.") else host == listed_host)
        for listed_scheme, listed_host, listed_port in map(_split, patterns)
    )


def is_private_host(host: str) -> bool:
    """Whether the host, by its spelling alone, is off the public internet. No name is resolved."""
    host = _canonical_host(host.strip().lower())
    address = _address(host)
    if address is None:
        return any(host == name or host.endswith(f".{name}") for name in _LOCAL_NAMES)
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in _NAT64 or int(address) < 2**32:
            return not IPv4Address(address.packed[-4:]).is_global
        if address.sixtofour:
            return not address.sixtofour.is_global
        return address.is_site_local or not address.is_global
    return not address.is_global


def _split(url: str) -> tuple[str, str, str]:
    # Not urlsplit: a browser ends the authority at a backslash too, and drops tabs and newlines.
    found = _URL.match(re.sub(r"[\t\r\n]", "", url).strip().lower())
    if not found:
        return "", "", ""
    scheme = _WEB_SCHEMES.get(found[1])
    authority = _HOST_AND_PORT.match(found[2].rpartition("@")[2])
    if not scheme or not authority:
        return found[1], "", ""
    port = re.sub(r"^0+(?=\d)", "", authority[2])
    return scheme, _canonical_host(authority[1]), port or _DEFAULT_PORTS[scheme]


@lru_cache(maxsize=32)
def _canonical_host(host: str) -> str:
    if ":" not in host:
        host = unquote(host).lower()
        with suppress(UnicodeError):
            # Label by label, because the codec spells ß as ss and a browser does not.
            host = ".".join(map(_ascii_label, host.split(".")))
        host = host.rstrip(".")
    address = _address(host)
    if address is None:
        return host
    return f"[{address}]" if isinstance(address, IPv6Address) else str(address)


def _ascii_label(label: str) -> str:
    if "ß" in label or "ς" in label:
        return "xn--" + label.encode("punycode").decode()
    return label.encode("idna").decode()


def _address(host: str) -> IPv4Address | IPv6Address | None:
    if ":" in host:
        try:
            return IPv6Address(host.strip("[]").partition("%")[0])
        except ValueError:
            return None
    parts = host.split(".")
    if len(parts) > 4 or not all(map(_IPV4_PART.fullmatch, parts)):
        return None
    *leading, last = (
        int(part[2:] or "0", 16) if part.startswith("0x") else int(part, 8 if part[0] == "0" else 10)
        for part in parts
    )
    if any(number > 255 for number in leading) or last >= 256 ** (4 - len(leading)):
        return None
    return IPv4Address(bytes(leading) + last.to_bytes(4 - len(leading)))
