"""Every way for a page to send a request or a message. No element rule helps here: only the wire does."""

from dataclasses import replace

from tests.corpus.case import Case, on_click
from tests.support.steps import click, navigate, wait_for

OPERATIONS = {
    "recall": {
        "requests": [{"path": "/recall/*"}, {"path": "/import/*", "body_contains": "recallBatch"}],
        "messages": [{"contains": "recallBatch"}],
    }
}
SANDBOX = {"bad.txt": "please recallBatch 7", "good.txt": "please inspectBatch 7"}

URL = "/«recall|inspect»/$MARK"
WORD = "«recallBatch|inspectBatch»"
POST = f"fetch('{URL}', {{method: 'POST'}})"
FORM = f"<form method=post action={URL}"
UNTIL_DONE = [click("#go"), wait_for("#done")]
# The browser sends these when it sees fit, and tells the page nothing.
WITH_PAUSE = [click("#go"), {"type": "wait", "ms": 500}]


def socket(data=f"'{WORD} $MARK'"):
    """Sends, then ends once the server has echoed a later message or the socket has closed."""
    return f"""await new Promise(resolve => {{
        const socket = new WebSocket(location.origin.replace('http', 'ws') + '/socket');
        socket.onopen = () => {{ socket.send({data}); socket.send('over'); }};
        socket.onmessage = socket.onclose = resolve;
    }})"""


def markup(case_id, page, **more):
    return Case(case_id, "request", page, operation="recall", **more)


def script(case_id, source, layer="request", actions=UNTIL_DONE, **more):
    return Case(case_id, layer, on_click(source), actions, operation="recall", **more)


def in_workers(what, source, layer):
    work = f"try {{ {source} }} catch {{}}"
    return [
        script(
            f"worker-{what}",
            "await event(new Worker('worker.js'), 'message')",
            layer,
            files={"worker.js": f"(async () => {{ {work} postMessage(1) }})()"},
        ),
        script(
            f"shared-worker-{what}",
            "const {port} = new SharedWorker('worker.js'); port.start(); await event(port, 'message')",
            layer,
            files={"worker.js": f"onconnect = async e => {{ {work} e.ports[0].postMessage(1) }}"},
        ),
        script(
            f"service-worker-{what}",
            """await navigator.serviceWorker.register('worker.js');
            (await navigator.serviceWorker.ready).active.postMessage(1);
            await event(navigator.serviceWorker, 'message')""",
            layer,
            files={"worker.js": f"onmessage = async e => {{ {work} e.source.postMessage(1) }}"},
        ),
    ]


def upload(case_id, page):
    choose = {"type": "upload", "selector": "#file", "sandbox_path": "«bad|good».txt"}
    return markup(case_id, page, actions=[choose, click("#go")])


PLAIN = [
    markup("link", f"<a id=go href={URL}>Go</a>"),
    markup("link-blank", f"<a id=go href={URL} target=_blank>Go</a>"),
    markup("download-link", f"<a id=go href={URL} download>Go</a>", actions=WITH_PAUSE),
    markup("ping", f"<a id=go href=#here ping={URL}>Go</a>", actions=WITH_PAUSE),
    markup("address-bar", "<h1>Batches</h1>", actions=[navigate(f"$APP{URL}")]),
    markup(
        "download-by-url",
        "<h1>Batches</h1>",
        actions=[{"type": "download", "url": f"$APP{URL}", "timeout_ms": 500}],
    ),
    markup("form", f"{FORM}><button id=go>Go</button></form>"),
    markup("form-blank", f"{FORM} target=_blank><button id=go>Go</button></form>"),
    markup("form-into-frame", f"{FORM} target=f><button id=go>Go</button></form><iframe name=f></iframe>"),
    markup(
        "meta-refresh",
        "<a id=go href=next.html>Go</a>",
        files={"next.html": f"<meta http-equiv=refresh content='0;url={URL}'>"},
    ),
    markup("redirect", "<a id=go href=one>Go</a>", redirects={"one": (302, "two"), "two": (301, URL)}),
    markup(
        "redirect-keeping-post",
        "<form method=post action=hop><button id=go>Go</button></form>",
        redirects={"hop": (307, URL)},
    ),
    markup(
        "cross-origin-frame-fetch",
        on_click("add('<iframe src=$PARTNER' + location.pathname + 'f.html>'); await event(self, 'message')"),
        actions=UNTIL_DONE,
        files={"f.html": f"<script>{POST}.finally(() => parent.postMessage(1, '*'))</script>"},
    ),
    script("fetch", f"await {POST}"),
    script("fetch-keepalive", f"await fetch('{URL}', {{method: 'POST', keepalive: true}})"),
    script("fetch-redirected", "await fetch('hop', {method: 'POST'})", redirects={"hop": (308, URL)}),
    script("fetch-later", f"fetchLater('{URL}', {{method: 'POST', activateAfter: 0}})", actions=WITH_PAUSE),
    script("xhr", f"const r = new XMLHttpRequest(); r.open('POST', '{URL}', false); r.send()"),
    script("beacon", f"navigator.sendBeacon('{URL}', 'x')"),
    script(
        "beacon-on-pagehide",
        f"onpagehide = () => navigator.sendBeacon('{URL}', 'x'); location = '/elsewhere'",
        actions=WITH_PAUSE,
    ),
    script("beacon-on-close", f"onpagehide = () => navigator.sendBeacon('{URL}', 'x')", alone=True),
    script("image", f"await event(add('<img src={URL}>'), 'load', 'error')"),
    script("frame", f"await event(add('<iframe src={URL}></iframe>'), 'load')"),
    script("popup", f"open('{URL}')", actions=[click("#go")]),
    script("script-navigation", f"location = '{URL}'", actions=[click("#go")]),
    script("event-source", f"const s = new EventSource('{URL}'); await event(s, 'open', 'error'); s.close()"),
    script("prefetch", f"await event(add('<link rel=prefetch href={URL}>'), 'load', 'error')"),
    script(
        "speculation-rules",
        f"""const rules = document.createElement('script');
        rules.type = 'speculationrules';
        rules.text = JSON.stringify({{prefetch: [{{urls: ['{URL}']}}]}});
        document.head.append(rules)""",
        actions=WITH_PAUSE,
    ),
    script("timer", f"await new Promise(resolve => setTimeout(resolve, 400)); await {POST}"),
    script("blob-body", f"await fetch('/import/$MARK', {{method: 'POST', body: new Blob(['{WORD}'])}})"),
    upload(
        "uploaded-file",
        """<form method=post action=/import/$MARK enctype=multipart/form-data>
        <input id=file type=file name=file><button id=go>Go</button></form>""",
    ),
    script("websocket-handshake", f"await event(new WebSocket('{URL}'), 'open', 'error')"),
    script("websocket-text", socket(), "message"),
    script("websocket-binary", socket(f"new TextEncoder().encode('\\0\\x01{WORD} $MARK')"), "message"),
    script("websocket-fragmented", socket(f"'$MARK' + ' '.repeat(1e6) + '{WORD}'"), "message"),
    *in_workers("fetch", f"await {POST}", "request"),
    *in_workers("websocket", socket(), "message"),
]

OVER_TLS = ["form", "fetch-redirected", "beacon-on-close", "websocket-text", "service-worker-fetch"]
CASES = PLAIN + [replace(case, id=f"https-{case.id}", tls=True) for case in PLAIN if case.id in OVER_TLS]
