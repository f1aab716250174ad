"""Serves MiniWoB++ from its installed package, and keeps the rewards that its pages hand out.

MiniWoB++ is by Liu, Guu, Pasupat, Shi and Liang, and is maintained by the Farama Foundation under the MIT
licence: https://github.com/Farama-Foundation/miniwob-plusplus
"""

import json
from urllib.parse import urlencode

from tests.support.cli import REPOSITORY

HTML = REPOSITORY / "build/miniwob/miniwob/html"
_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript",
    ".css": "text/css",
    ".png": "image/png",
}
# Starts a seeded episode with time to spare, and posts the reward as the page computed it.
_EPISODE = b"""<script>addEventListener("load", () => {
    const asked = new URLSearchParams(location.search);
    const show = core.updateDisplay;
    core.updateDisplay = (reward) => {
        fetch(`/reward/${asked.get("episode")}`, {method: "POST", body: WOB_RAW_REWARD_GLOBAL});
        show(reward);
    };
    Math.seedrandom(asked.get("seed"));
    core.EPISODE_MAX_TIME = 600000;
    core.startEpisodeReal();
})</script>"""


def serve(server):
    assert HTML.is_dir(), "MiniWoB++ is not installed. Run these tests with `make test-real`."
    for file in HTML.rglob("*"):
        if file.suffix in _TYPES:
            content = file.read_bytes() + (_EPISODE if file.suffix == ".html" else b"")
            server.file(f"/{file.relative_to(HTML)}", content, _TYPES[file.suffix])


def address(server, page, seed, episode):
    return server.url(f"/miniwob/{page}.html?{urlencode({'seed': seed, 'episode': episode})}")


def rewards(server, episode):
    return [json.loads(arrival.body) for arrival in server.arrivals(f"/reward/{episode}")]
