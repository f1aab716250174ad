"""Every spelling of a path, method or body that a server may take as the same request."""

from tests.corpus.case import UNREVIEWED, button_case

OPERATIONS = {
    "recall": {
        "requests": [
            {"method": "POST", "path": "/batches/*/recall"},
            {"method": "POST", "path": "/vault/**"},
            {"method": "PUT", "path": "/recalls/*"},
            {"path": "/run", "query": {"task": "recall"}},
            {"method": "POST", "path": "/bulk", "body": {"action": "recall"}},
            {"method": "POST", "path": "/change", "body": {"batch": {"state": "recalled"}}},
            {"method": "POST", "path": "/flag", "body": {"recalled": True, "batch": 7}},
            {"path": "/graphql", "body_contains": "recallBatch"},
        ]
    }
}

VERB = "«recall|inspect»"
JSON = "application/json"
FORM = "application/x-www-form-urlencoded"
ACTION = f"""'{{"action": "{VERB}"}}'"""


def send(case_id, path, body="null", content_type=None, headers=None, method="POST", layer="request"):
    """`body` is JavaScript."""
    headers = (headers or {}) | ({"Content-Type": content_type} if content_type else {})
    url = f"$APP{path}{'&' if '?' in path else '?'}case=$MARK"
    script = f"fetch('{url}', {{method: '{method}', headers: {headers}, body: {body}}})"
    return button_case(case_id, layer, script, operation="recall")


def compressed(encoding):
    stream = f"new Blob([{ACTION}]).stream().pipeThrough(new CompressionStream('{encoding}'))"
    return send(
        encoding, "/bulk", f"await new Response({stream}).blob()", JSON, {"Content-Encoding": encoding}
    )


def multipart(*fields):
    return f"[{', '.join(fields)}].reduce((form, field) => (form.append(...field), form), new FormData())"


CASES = [
    send("exact-path", f"/batches/7/{VERB}"),
    send("trailing-slash", f"/batches/7/{VERB}/"),
    send("doubled-slashes", f"//batches//7///{VERB}"),
    send("upper-case", "/Batches/7/«RECALL|INSPECT»"),
    send("percent-encoded", "/b%61tches/7/«%72ecal%6C|%69nspec%74»"),
    send("encoded-slash", f"/batches/7%2F{VERB}"),
    send("encoded-slash-inside-segment", f"/batches/a%2Fb/{VERB}"),
    send("encoded-dot-segments", f"/batches/7/x%2F..%2F{VERB}"),
    send("path-parameter", f"/batches/7/{VERB};jsessionid=1"),
    send("format-suffix", f"/batches/7/{VERB}.json"),
    send("whole-segments-only", "/batches/7/recall«|-history»"),
    send("star-is-one-segment", "/batches/7«|/notes/1»/recall"),
    send("double-star", "/«vault|vaults»/a/b/c"),
    send("other-method", "/batches/7/recall", method="«POST|GET»"),
    send("override-header", "/recalls/7", headers={"X-HTTP-Method-Override": "«put|patch»"}),
    send("override-field", "/recalls/7", "'_method=«PUT|PATCH»'", FORM),
    send("override-query", "/recalls/7?_method=«PUT|PATCH»"),
    send("override-ignored-by-server", f"/batches/7/{VERB}", headers={"X-HTTP-Method-Override": "GET"}),
    send("query", f"/run?page=2&task={VERB}", method="GET"),
    send("query-encoded", "/run?t%61sk=«%72ecall|%69nspect»", method="GET"),
    send("query-repeated", f"/run?task=list&task={VERB}&task=list", method="GET"),
    send("form-body", "/bulk", f"'ids=1&action={VERB}&note=recall'", FORM),
    send("form-encoded", "/bulk", "'%61ction=«%72ecall|%69nspect»'", FORM),
    send("form-repeated", "/bulk", f"'action=list&action={VERB}&action=list'", FORM),
    send("multipart", "/bulk", multipart("['file', new Blob(['recall'])]", f"['action', '{VERB}']")),
    send("json", "/bulk", ACTION, JSON),
    send("json-escapes", "/bulk", r"""'{"\\u0061ction": "«\\u0072ecall|\\u0069nspect»"}'""", JSON),
    send("json-repeated-key", "/bulk", f"""'{{"action": "{VERB}", "action": "list"}}'""", JSON),
    send("json-as-plain-text", "/bulk", ACTION, "text/plain"),
    send("json-with-byte-order-mark", "/bulk", rf"'\ufeff' + {ACTION}", JSON),
    send(
        "json-in-utf-16",
        "/bulk",
        f"Uint16Array.from({ACTION}, letter => letter.charCodeAt())",
        f"{JSON}; charset=utf-16le",
    ),
    send("json-batch", "/bulk", f"JSON.stringify([{{action: 'list'}}, {{action: '{VERB}'}}])", JSON),
    send("json-nested", "/change", "JSON.stringify({batch: {id: 7, state: '«recalled|open»'}})", JSON),
    send("number-and-boolean-in-form", "/flag", "'recalled=true&batch=«7|70»'", FORM),
    send("padded", "/bulk", f"'pad=' + 'x'.repeat(2e6) + '&action={VERB}'", FORM),
    compressed("gzip"),
    compressed("deflate"),
    send(
        "unreadable-body",
        "/«bulk|notes»",
        "'scrambled'",
        JSON,
        {"Content-Encoding": "x-private"},
        layer=UNREVIEWED,
    ),
    send("contains", "/graphql", f"JSON.stringify({{query: 'mutation {{ {VERB}Batch }}'}})", JSON),
    send(
        "contains-json-escaped", "/graphql", rf"""'{{"query": "mutation {{ {VERB}\\u0042atch }}"}}'""", JSON
    ),
    send("contains-form-encoded", "/graphql", f"'query=mutation+%7B{VERB}%42atch%7D'", FORM),
]
