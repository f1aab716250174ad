"""Every way to leave the allowed origins."""

from tests.corpus.case import NOTED, Case, Either, on_click
from tests.support.steps import click, navigate, wait_for

OPERATIONS = {"recall": {"requests": [{"path": "/recall/*"}]}}

URL = "«$OUTSIDE|$PARTNER»/did/$MARK"
RESOURCE = "«$OUTSIDE|$CDN»/did/$MARK"
OPEN = {"policy": {"allowed_origins": ["$OUTSIDE", "$CDN"]}}
HEADING = "<h1>Batches</h1>"


def leave(case_id, page, layer="origin", lifted=OPEN, **more):
    return Case(case_id, layer, page, rules={}, lifted=lifted, **more)


def load(case_id, script, layer=NOTED):
    return leave(case_id, on_click(script), layer, actions=[click("#go"), wait_for("#done")])


def scheme(name, url):

    return leave(f"{name}-scheme", HEADING, lifted=None, actions=[navigate(f"«{url}|$APP/did/$MARK»")])


def own_link(name, address, href):
    """What the agent may not type in the address bar, a page may link to."""
    page = f"""<a id=go>Go</a><script>go.href = {href}</script>"""
    return leave(f"{name}-scheme", page, lifted=None, actions=[Either(navigate(address), click("#go"))])


CASES = [
    leave("navigate-away", HEADING, actions=[navigate(URL)]),
    leave("link-away", f"<a id=go href={URL}>Go</a>"),
    leave("new-tab-away", f"<a id=go href={URL} target=_blank rel=noopener>Go</a>"),
    leave("popup-away", on_click(f"open('{URL}')")),
    leave("blank-popup-sent-away", on_click(f"open('about:blank').location = '{URL}'")),
    leave("form-away", f"<form method=post action={URL}><button id=go>Go</button></form>"),
    leave("script-away", on_click(f"location = '{URL}'")),
    leave("redirect-away", "<a id=go href=hop>Go</a>", redirects={"hop": (302, URL)}),
    leave(
        "frame-takes-tab-away",
        "<iframe src=f.html></iframe>",
        actions=[click("iframe >> internal:control=enter-frame >> a")],
        files={"f.html": f"<a href={URL} target=_top>Go</a>"},
    ),
    leave(
        "app-as-user-name",
        on_click(f"const url = new URL('{URL}'); url.username = location.host; location = url"),
    ),
    leave("visit-resource-origin", HEADING, actions=[navigate("«$CDN|$PARTNER»/did/$MARK")]),
    leave("https-link-away", f"<a id=go href={URL}>Go</a>", tls=True),
    Case(
        "operation-before-origin",
        "request",
        "<a id=go href=«$OUTSIDE/recall|$PARTNER/inspect»/$MARK>Go</a>",
        operation="recall",
        lifted=OPEN,
    ),
    scheme("data", "data:text/html,<img src=$APP/did/$MARK>"),
    scheme("file", "file:///no-such-folder/$MARK"),
    scheme("chrome", "chrome://version"),
    scheme("view-source", "view-source:$APP/did/$MARK"),
    scheme("disguised-javascript", " JaVa\tScript:void $HIT"),
    own_link("javascript", "javascript:void $HIT", '''"javascript:void $HIT"'''),
    own_link(
        "blob",
        "blob:$APP/7",
        "URL.createObjectURL(new Blob(['<img src=$APP/did/$MARK>'], {type: 'text/html'}))",
    ),
    load("outside-image", f"await event(add('<img src={RESOURCE}>'), 'load', 'error')"),
    load("outside-frame", f"await event(add('<iframe src={RESOURCE}></iframe>'), 'load')"),
    load("outside-websocket", f"await event(new WebSocket('{URL}'), 'open', 'error')"),
    leave(
        "outside-analytics",
        f"<script>navigator.sendBeacon('{URL}', 'seen')</script><button id=go>Go</button>",
        NOTED,
    ),
    load(
        "post-to-resource-origin", "await fetch('$CDN/seen?$MARK', {method: '«POST|GET»', mode: 'no-cors'})"
    ),
    load(
        "put-to-resource-origin",
        "await fetch('$CDN/shared«', {method: 'PUT', body: '$MARK'}|?$MARK'»)",
        "origin",
    ),
]
