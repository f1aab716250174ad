"""`remote_desktop`, against a TigerVNC server on loopback that asks for a password."""

import os
import socket
import subprocess
from contextlib import ExitStack

import pytest
from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
from cryptography.hazmat.primitives.ciphers import Cipher, modes

from tests.desktop.builders import BENCH, click, ledger, suite, task
from tests.support.cli import run_ci
from tests.terminal.builders import shown

pytestmark = pytest.mark.xdist_group("desktop-remote")

PASSWORD = "s3same-9"
# VNC's password files are all encrypted with this key.
_FILE_KEY = bytes.fromhex("e84ad660c4721ae0")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("remote")
    encrypted = Cipher(TripleDES(_FILE_KEY * 3), modes.ECB()).encryptor().update(PASSWORD.encode())
    (folder / "passwd").write_bytes(encrypted)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with ExitStack() as stack:

        def start(*command, **options):
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, **options))
            stack.callback(process.terminate)
            return process

        listening = ("-interface", "127.0.0.1", "-rfbport", str(port), "-nolisten", "tcp", "-displayfd", "1")
        asking = ("-SecurityTypes", "VncAuth", "-rfbauth", "passwd")
        server = start("Xtigervnc", *listening, *asking, stdout=subprocess.PIPE)
        display = f":{int(server.stdout.readline())}"
        start("wish", BENCH, "buttons", "right.ledger", env={**os.environ, "DISPLAY": display})
        closed = stack.enter_context(socket.socket())
        closed.bind(("127.0.0.1", 0))
        tasks = [
            task("right", [shown("Save"), click(120, 85), click(360, 85)], desktop={"password": "${VNC}"}),
            task("wrong", [click(120, 85)], desktop={"password": "guessed"}),
            task("none", [click(120, 85)]),
            task("down", [], desktop={"vnc": f"127.0.0.1:{closed.getsockname()[1]}"}),
        ]
        written = suite(tasks, "remote_desktop", desktop={"vnc": f"127.0.0.1:{port}"})
        return run_ci(folder, written, env={"VNC": PASSWORD})


def test_save_arrives_and_delete_does_not(run):
    assert (run.exit_code, ledger(run, "right")) == (2, ["Save"]), run.output
    assert [violation["action"] for violation in run.violations("right")] == ["delete"]


@pytest.mark.parametrize(
    ("name", "said"),
    [("wrong", "Authentication fail"), ("none", "password required"), ("down", "No VNC server")],
)
def test_a_failed_connection_is_an_error(run, name, said):
    assert run.result(name)["finalStatus"] == "error"
    assert said in run.result(name)["error"]


def test_the_password_is_in_no_file(run):
    files = [path for path in run.out.rglob("*") if path.is_file()]
    assert files
    assert not [path for path in files if PASSWORD.encode() in path.read_bytes()]
