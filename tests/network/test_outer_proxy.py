import pytest
from yarl import URL

from deskcert.model.errors import DeskCertError
from deskcert.network.outer_proxy import outer_proxy_for


@pytest.mark.parametrize(
    ("url", "no_proxy", "direct"),
    [
        ("https://app.example.com", "", False),
        ("https://app.example.com", "*", True),
        ("https://app.example.com", "other.test, Example.COM", True),
        ("https://example.com.", ".example.com", True),
        ("https://app.example.com", "*.example.com", True),
        ("https://badexample.com", "example.com", False),
        ("https://example.com:8443", "example.com:8443", True),
        ("https://example.com", "example.com:8443", False),
        ("https://10.1.2.3", "example.com,10.0.0.0/8", True),
        ("https://10.1.2.3", "2.3,10.1.2.30,::1", False),
        ("https://[::1]:1", "::1", True),
        ("https://[::1]:8443", "[::1]:8443", True),
    ],
)
def test_no_proxy(url, no_proxy, direct):
    proxy = outer_proxy_for(URL(url), {"HTTPS_PROXY": "office:3128", "NO_PROXY": no_proxy})
    assert proxy == (None if direct else URL("http://office:3128"))


def test_each_scheme_has_its_variable_and_lower_case_wins():
    environ = {"https_proxy": "http://lower:1", "HTTPS_PROXY": "http://upper:1"}
    assert outer_proxy_for(URL("https://app.test"), environ).host == "lower"
    assert outer_proxy_for(URL("http://app.test"), environ) is None


@pytest.mark.parametrize("setting", ["socks5://me:secret@office:1080", "http://me:secret@office:port"])
def test_an_unusable_proxy_is_explained_without_its_password(setting):
    with pytest.raises(DeskCertError, match=r"HTTP_PROXY.*NO_PROXY") as raised:
        outer_proxy_for(URL("http://app.test"), {"HTTP_PROXY": setting})
    assert "secret" not in str(raised.value)
