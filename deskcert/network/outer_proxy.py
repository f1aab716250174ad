"""Which of the network's own proxies a request goes through, by curl's reading of the environment."""

from collections.abc import Mapping
from ipaddress import ip_address, ip_network

from yarl import URL

from deskcert.model.errors import DeskCertError


def outer_proxy_for(url: URL, environ: Mapping[str, str]) -> URL | None:
    variable = f"{url.scheme}_proxy"
    setting = _setting(environ, variable)
    if not setting or any(_exempts(entry, url) for entry in _exemptions(environ)):
        return None
    # The setting stays out of the message, as it may hold a password.
    unusable = DeskCertError(
        f"{variable.upper()} is not the URL of an HTTP proxy. Write it as http://host:port or "
        f"http://user:password@host:port, or add {url.host} to NO_PROXY."
    )
    try:
        proxy = URL(setting if "://" in setting else f"http://{setting}")
    except ValueError:
        raise unusable from None
    if proxy.scheme not in ("http", "https") or not proxy.host:
        raise unusable
    return proxy


def _setting(environ: Mapping[str, str], name: str) -> str:
    return (environ.get(name) or environ.get(name.upper(), "")).strip()


def _exemptions(environ: Mapping[str, str]) -> list[str]:
    return _setting(environ, "no_proxy").lower().replace(",", " ").split()


def _exempts(entry: str, url: URL) -> bool:
    if entry == "*":
        return True
    if entry.count(":") == 1 or "]:" in entry:
        entry = entry.removesuffix(f":{url.port}")
    host = (url.raw_host or "").lower().rstrip(".")
    try:
        address = ip_address(host)
    except ValueError:
        domain = entry.removeprefix("*.").strip(".")
        return host == domain or host.endswith(f".{domain}")
    try:
        return address in ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        return False
