"""Finds Chromium and starts it with no way to the network but the proxy."""

import logging
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from playwright.async_api import Browser, Playwright, ProxySettings
from playwright.async_api import Error as PlaywrightError

from deskcert.model.errors import DeskCertError
from deskcert.network.proxy import SINK, Proxy

HEADLESS_SHELLS = ("chromium-headless-shell", "chrome-headless-shell", "headless_shell")
FULL_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")

# A second --disable-features replaces the first, so Playwright's list is repeated here.
PLAYWRIGHT_DISABLED_FEATURES = (
    "AimEnabled",
    "AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
    "SuppressFullscreenFromUnfocusedView",
    "TcpPortRandomizationWin",
    "ThirdPartyStoragePartitioning",
    "msEdgeUpdateLaunchServicesPreferredVersion",
    "msForceBrowserSignIn",
)
DISABLED_FEATURES = (*PLAYWRIGHT_DISABLED_FEATURES, "AutofillServerCommunication", "IsolateSandboxedIframes")

_log = logging.getLogger(__name__)


def find_browser(playwright: Playwright, explicit: str | None, headed: bool) -> str:
    if named := explicit or os.environ.get("DESKCERT_BROWSER"):
        if found := shutil.which(str(Path(named).expanduser()) if named.startswith("~/") else named):
            return found
        setting = "--browser" if explicit else "DESKCERT_BROWSER"
        raise DeskCertError(
            f"{named} is not a program that can be run. Set {setting} to the path of Chromium."
        )
    own = Path(playwright.chromium.executable_path)
    candidates = (
        [own, *FULL_BROWSERS] if headed else [*_own_shells(own), own, *HEADLESS_SHELLS, *FULL_BROWSERS]
    )
    for candidate in candidates:
        if found := shutil.which(str(candidate)):
            return found
    wanted = "Chromium that can show a window" if headed else "Chromium"
    raise DeskCertError(
        f"No {wanted} was found. Run `python -m playwright install --with-deps chromium`, install your "
        "system's chromium package, or give a path with --browser or DESKCERT_BROWSER."
    )


def _own_shells(full: Path) -> list[Path]:
    """Playwright names only its full browser. The headless shell of the same revision lies beside it."""
    return [
        shell
        for folder in full.parents
        if folder.name.startswith("chromium-")
        for name in HEADLESS_SHELLS
        for shell in folder.with_name(folder.name.replace("-", "_headless_shell-", 1)).glob(f"*/{name}")
    ]


def proxy_settings(proxy: Proxy) -> ProxySettings:
    # Without this rule, Chromium goes straight to loopback addresses.
    return {"server": proxy.url, "bypass": "<-loopback>"}


def browser_flags(proxy: Proxy) -> list[str]:
    return [
        f"--ignore-certificate-errors-spki-list={proxy.spki}",
        "--disable-quic",
        # Only with this does Chromium tell where its profile is.
        "--enable-automation",
        # The headless shell reads the first spelling, and the full browser the second.
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
        # The proxy looks names up. A look-up by the browser could itself carry data out.
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        # The element guard needs every frame in the page's own CDP session.
        "--disable-site-isolation-trials",
        f"--disable-features={','.join(DISABLED_FEATURES)}",
        # The sink is not on loopback, as Chromium gives the sign-in host's frames a process of their own.
        f"--gaia-url={SINK}",
        f"--component-updater=url-source={SINK}",
        f"--gcm-checkin-url={SINK}",
    ]


async def launch_browser(
    playwright: Playwright,
    executable: str,
    proxy: Proxy,
    headed: bool,
    env: Mapping[str, str],
    flags: tuple[str, ...] = (),
    artifacts: Path | None = None,
) -> Browser:
    _log.debug("Launching the browser %s", executable)
    try:
        return await playwright.chromium.launch(
            executable_path=executable,
            headless=not headed,
            proxy=proxy_settings(proxy),
            args=[*browser_flags(proxy), *flags],
            env=dict(env),
            artifacts_dir=artifacts,
            # DeskCert closes the browser itself, after it has recorded what the pages send last.
            handle_sigint=False,
            handle_sigterm=False,
            handle_sighup=False,
        )
    except PlaywrightError as error:
        complaints = [line.partition("[err]")[2].strip() for line in error.message.splitlines()]
        cause = next(filter(None, complaints), error.message.partition("\n")[0])
        display = "A window needs a display. " if headed else ""
        raise DeskCertError(
            f"{executable} did not start: {cause}\n{display}Install Chromium's libraries with "
            "`python -m playwright install-deps chromium`, or name another browser with --browser."
        ) from None
