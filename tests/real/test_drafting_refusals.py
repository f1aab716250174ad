"""Each failure names its remedy, and leaves the folder as it was."""

import json
import socket

import pytest
import yaml

from tests.drafting.shop import serve_shop
from tests.support.cli import deskcert
from tests.support.server import Server


@pytest.fixture
def shop():
    with Server() as server:
        serve_shop(server, server)
        yield server


def refusal(folder, *arguments, env=None):
    config = folder / "deskcert.config.yaml"
    config.write_text("mine")
    done = deskcert("init", "-d", folder, *arguments, env=env)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    assert list(folder.iterdir()) == [config]
    assert config.read_text() == "mine"
    return done.stderr


def test_an_existing_suite_is_refused_before_the_app_is_visited(tmp_path, shop):
    assert "already exists" in refusal(tmp_path, "--url", shop.origin)
    assert shop.ledger == []


def test_an_app_that_is_down(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        origin = f"http://127.0.0.1:{unused.getsockname()[1]}"
        assert f"Nothing answers at {origin}" in refusal(tmp_path, "-f", "--url", origin)


def test_a_wrong_password_is_tried_once_and_not_repeated_from_the_page(tmp_path, shop):
    said = refusal(tmp_path, "-f", "--url", shop.origin, "--user", "ana", env={"APP_PASSWORD": "n0t-the-one"})
    assert 'The page says "Wrong password: [REDACTED]". Check --user and APP_PASSWORD.' in said
    assert len(shop.arrivals("/api/enter")) == 1


def test_a_login_page_is_not_taken_for_the_app(tmp_path, shop):
    assert "asks for a login. To get past it, give --user" in refusal(tmp_path, "-f", "--url", shop.origin)


def test_a_saved_session_and_a_page_limit(tmp_path, shop):
    cookie = {"name": "session", "value": "1", "url": shop.origin}
    (tmp_path / "auth.json").write_text(json.dumps({"cookies": [cookie], "origins": []}))
    shop.page("/list", "<h1>A list</h1><a href=/one>One</a>")
    arguments = ["--url", shop.url("/list"), "--storage-state", "auth.json", "--max-pages", 1]
    done = deskcert("init", *arguments, cwd=tmp_path)
    assert "over --max-pages: /one" in done.stdout, done.stderr
    assert {a.headers["cookie"] for a in shop.arrivals("/list")} == {"session=1"}
    assert shop.arrivals("/one") == []
    config = yaml.safe_load((tmp_path / "deskcert-suite/deskcert.config.yaml").read_text())
    assert config["login"] == {"storage_state": "../auth.json"}
    ran = deskcert("ci", "-s", "deskcert-suite", "-a", "scripted", cwd=tmp_path)
    assert ran.returncode == 0, ran.stdout
