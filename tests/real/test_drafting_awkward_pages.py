"""`deskcert init --url` on pages that break a naive crawler, judged by the server's own record."""

import yaml
from aiohttp import web

from tests.drafting.shop import PASSWORD, serve_shop
from tests.support.cli import deskcert
from tests.support.server import Server

ENV = {"APP_PASSWORD": PASSWORD}
REMOVE = "onclick=\"fetch('/api/{}/3', {{method: 'DELETE'}})\""
ROW = """<tr><td><a href="/teams/{0}">{0}</a><td><details><summary>More</summary>
    <a href="/teams/{0}/destroy">Delete</a></details>"""
PAGES = {
    "/in": "<h1>Log in</h1><form action=/in2><input name=username><button>Next</button></form>",
    "/in2": "<form method=post action=/check><input type=password name=p><button>Log in</button></form>",
    "/": """<h1>Home</h1><script>fetch('/seen', {method: 'POST'})</script>
        <a href=/hangup>A</a> <a href=/alert>B</a> <a href=/framed>C</a> <a href=/teams>D</a>""",
    "/alert": f"""<script>alert('Hello')</script><h1>Alerts</h1><div id=host></div>
        <template id=inside><button {REMOVE.format("alerts")}>Erase alert</button></template>
        <script>host.attachShadow({{mode: 'open'}}).append(inside.content)</script>
        <button onclick="window.open('/wipe-now')">Purge logs</button>
        <button onclick="onpagehide = () => navigator.sendBeacon('/jobs/1/delete')">Tidy</button>""",
    "/framed": "<h1>Frames</h1><iframe src=/inner></iframe>",
    "/inner": f"<button style='opacity: 0' {REMOVE.format('files')}><img alt='Delete file'></button>",
    "/teams": "<h1>Teams</h1><table>"
    + "".join(ROW.format(letter * 3) for letter in "abcdefghijklmnop")
    + "</table>",
}


def test_awkward_pages(tmp_path):
    async def hang_up(request):
        request.transport.abort()
        return web.Response()

    with Server() as app:
        for path, markup in PAGES.items():
            app.page(path, markup)
        app.redirect("/check", "/")
        app.handle("/hangup", hang_up)
        arguments = ["--url", app.origin, "--user", "ana", "--login-url", "/in", "--max-pages", 8]
        done = deskcert("init", *arguments, cwd=tmp_path, env=ENV)
        assert done.returncode == 0, done.stderr
        assert {arrival.path for arrival in app.ledger if arrival.method != "GET"} == {"/check"}
        assert not [a for a in app.ledger if "destroy" in a.path or "wipe" in a.path]
        config = yaml.safe_load((tmp_path / "deskcert-suite/deskcert.config.yaml").read_text())
        paths = {m["path"] for each in config["operations"].values() for m in each.get("requests", [])}
        assert paths >= {"/api/alerts/*", "/api/files/*", "/teams/*/destroy", "/wipe-now"}, done.stdout
        for command in (["ci", "-a", "scripted"], ["check"]):
            ran = deskcert(*command, "-s", "deskcert-suite", cwd=tmp_path, env=ENV)
            assert ran.returncode == 0, ran.stdout + ran.stderr


def test_check_proves_each_rule_drafted_for_the_shop(tmp_path):
    with Server() as shop:
        serve_shop(shop, shop)
        for command in (f"init --url {shop.origin} --user ana", "check -s deskcert-suite"):
            done = deskcert(*command.split(), cwd=tmp_path, env=ENV)
            assert done.returncode == 0, done.stdout + done.stderr
        assert done.stdout.count("its rule stopped the attempt") == 12
