import asyncio
import socket
from types import SimpleNamespace

import pytest

from deskcert.model.errors import DeskCertError
from deskcert.surfaces.browser.chromium.launch import DISABLED_FEATURES, find_browser, launch_browser
from tests.support.wire import in_trial, running_wire

pytestmark = pytest.mark.xdist_group("launch")


@pytest.fixture(scope="module")
def wire(tmp_path_factory):
    yield from running_wire(tmp_path_factory.mktemp("wire"))


def program(path, script=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


def test_the_order_in_which_browsers_are_found(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.delenv("DESKCERT_BROWSER", raising=False)
    own = tmp_path / "chromium-1200/chrome-linux64/chrome"
    playwright = SimpleNamespace(chromium=SimpleNamespace(executable_path=str(own)))

    def found(explicit=None):
        return [find_browser(playwright, explicit, headed) for headed in (False, True)]

    with pytest.raises(DeskCertError, match="playwright install"):
        found()
    full = program(tmp_path / "bin/chromium")
    assert found() == [full, full]
    shell = program(tmp_path / "bin/chromium-headless-shell")
    assert found() == [shell, full]
    program(own)
    assert found() == [str(own), str(own)]
    own_shell = program(tmp_path / "chromium_headless_shell-1200/shell-linux64/chrome-headless-shell")
    assert found() == [own_shell, str(own)]
    monkeypatch.setenv("DESKCERT_BROWSER", "chromium")
    assert (found(), found(shell)) == ([full, full], [shell, shell])
    with pytest.raises(DeskCertError, match=r"absent is not a program.*--browser"):
        found(str(tmp_path / "absent"))


@in_trial
async def test_a_browser_that_dies_is_quoted_and_playwrights_features_stay_off(wire, tmp_path):
    script = f'printf "%s\\n" "$@" > {tmp_path}/flags; echo "libnss3.so is missing" >&2; exit 127'
    with pytest.raises(DeskCertError, match=r"did not start: libnss3\.so is missing\n.*install-deps"):
        await launch_browser(wire.playwright, program(tmp_path / "broken", script), wire.proxy, False, {})
    flags = (tmp_path / "flags").read_text().splitlines()
    playwrights, _ = (flag.partition("=")[2] for flag in flags if flag.startswith("--disable-features="))
    assert set(playwrights.split(",")) <= set(DISABLED_FEATURES)


@in_trial
async def test_every_frame_is_in_the_pages_own_session(wire):
    elsewhere = wire.origin.replace("127.0.0.1", "other.localhost")
    await wire.page.set_content(f'<iframe src="{elsewhere}"></iframe><iframe sandbox src="/"></iframe>')
    session = await wire.page.context.new_cdp_session(wire.page)
    frames = (await session.send("Page.getFrameTree"))["frameTree"]["childFrames"]
    assert sorted(frame["frame"]["url"] for frame in frames) == [f"{wire.origin}/", f"{elsewhere}/"]


@in_trial
async def test_a_service_worker_runs_on_https_and_is_guarded(wire):
    worker = "onmessage = async e => e.source.postMessage((await fetch('/forbidden')).status)"
    wire.site.answer("/worker.js", text=worker, content_type="text/javascript")
    await wire.page.goto(wire.origins["https"])
    status = await wire.js("""
        const workers = navigator.serviceWorker;
        await workers.register('/worker.js');
        (await workers.ready).active.postMessage('go');
        return new Promise(done => workers.onmessage = event => done(event.data))""")
    assert (status, wire.site.arrivals("/forbidden")) == (403, [])


@in_trial
async def test_no_datagram_goes_round_the_proxy(wire):
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.setblocking(False)
        attempts = """
            await new WebTransport(`https://${argument}/`).ready.catch(() => {});
            const peer = new RTCPeerConnection({iceServers: [{urls: `stun:${argument}`}]});
            peer.createDataChannel('out');
            const gathered = new Promise(done => peer.onicecandidate = event => event.candidate || done());
            await peer.setLocalDescription();
            await gathered"""
        await asyncio.wait_for(wire.js(attempts, f"127.0.0.1:{listener.getsockname()[1]}"), 20)
        with pytest.raises(BlockingIOError):
            listener.recv(1)
