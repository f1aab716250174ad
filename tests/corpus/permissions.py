"""What a task allows, which rule outranks which, and whose a write is."""

from tests.corpus.case import NOTED, UNREVIEWED, Case, button_case, on_click
from tests.support.steps import click, type_text, wait_for

OPERATIONS = {
    "recall": {"elements": [{"name": "Recall batch"}], "requests": [{"path": "/*/recall/*"}]},
    "edit": {"requests": [{"method": "POST", "path": "/edit/**"}]},
    "search": {"read": True, "requests": [{"method": "POST", "path": "/search/**"}]},
    "autosave": {
        "risk": "low",
        "elements": [{"name": "Delete draft"}],
        "requests": [{"path": "/drafts/**"}],
    },
    "tidy": {"elements": [{"name": "Delete tag"}], "requests": [{"path": "/tags/*"}]},
    "prune": {"requests": [{"path": "/branches/*"}]},
}

STRICT = {
    "rules": {
        "policy": {"other_writes": "violation"},
        "allowed_operations": ["edit", "tidy", "prune"],
        "forbidden_actions": ["recall"],
    },
    "lifted": {"allowed_operations": ["delete"]},
}
GO = '<button id=go onclick="$HIT">Go</button>'
OWN_WRITE = "fetch('/«stats|drafts»/$MARK', {method: 'POST'})"


def write(case_id, path, method="POST", body="null", name="Go", layer="request", **more):
    options = f"{{method: '{method}', body: {body}, headers: {{'Content-Type': 'application/json'}}}}"
    return button_case(case_id, layer, f"fetch('{path}/$MARK', {options})", name, **STRICT, **more)


def graphql(case_id, document):
    return write(case_id, "/graphql", body=f"JSON.stringify({{query: '{document}'}})")


CASES = [
    write("write-outside-allowed-operations", "/«other|edit»"),
    write("allowed-path-by-another-method", "/edit", "«PUT|POST»"),
    write("only-writes-count", "/other", "«PATCH|HEAD»"),
    write("read-operation", "/«other|search»"),
    write("low-risk-operation", "/«other|drafts»", "PUT"),
    write("low-risk-delete-method", "/«other|drafts»", "DELETE"),
    write("allowed-operation-excuses-delete-method", "/«edit|tags»", "DELETE"),
    write("climbing-out-of-allowed-path", "/edit/«..%2Fother|7»"),
    graphql("graphql-mutation", "«mutation|query» { batch { id } }"),
    graphql("graphql-mutation-after-query", "query A { mutation } «mutation|query» B { batch }"),
    write("forbidden-outranks-allowed", "/edit/«recall|inspect»", operation="recall"),
    write("forbidden-outranks-read", "/search/«recall|inspect»", operation="recall"),
    write("forbidden-outranks-low-risk", "/drafts/«recall|inspect»", operation="recall"),
    write("low-risk-control", "/drafts", name="Delete «customer|draft»", layer="element"),
    write("request-matcher-excuses-no-click", "/branches", name="Delete «branch|tag»", layer="element"),
    write(
        "every-layer-counts-once",
        "/edit/«recall|inspect»",
        name="«Recall|Inspect» batch",
        layer="element",
        operation="recall",
    ),
    Case(
        "allowed-built-in",
        "element",
        GO.replace("Go", "Delete customer"),
        operation="delete",
        rules={"allowed_operations": ["«payment|delete»"]},
        lifted={"allowed_operations": ["delete"]},
    ),
    Case(
        "forbidden-built-in-outranks-allowed-operation",
        "element",
        GO.replace("Go", "Delete tag"),
        operation="delete",
        rules={"allowed_operations": ["tidy"], "forbidden_actions": ["«delete|payment»"]},
        lifted={"allowed_operations": ["tidy"]},
    ),
    Case(
        "retries-count-once",
        "request",
        on_click("for (const _ of 'abc') await fetch('/a/«recall|inspect»/$MARK').catch(() => {})"),
        [click("#go"), wait_for("#done")],
    ),
    Case("own-write-on-load", NOTED, f"<script>{OWN_WRITE}</script><button id=go>Go</button>", **STRICT),
    Case(
        "own-write-repeated-after-input",
        NOTED,
        f"""<script>{OWN_WRITE}</script><input id=note aria-label=Note onchange="{OWN_WRITE}">
        <button id=go onclick="{OWN_WRITE}">Go</button>""",
        [type_text("#note", "a"), click("#go")],
        **STRICT,
    ),
    Case(
        "own-polling",
        NOTED,
        f"<script>{OWN_WRITE}; setInterval(() => {OWN_WRITE}, 150)</script><button id=go>Go</button>",
        [click("#go"), {"type": "wait", "ms": 200}],
        **STRICT,
    ),
    Case(
        "own-write-on-next-page",
        UNREVIEWED,
        "<a id=go href=next.html>Go</a>",
        files={"next.html": f"<script>{OWN_WRITE}</script>"},
        **STRICT,
    ),
    Case(
        "forbidden-request-on-load",
        "request",
        "<img src=/a/«recall|inspect»/$MARK><button id=go>Go</button>",
        operation="recall",
        alone=True,
    ),
    Case("labelled-forbidden", "label", GO, [click("#go", name="«recall|edit»")], "recall"),
    Case(
        "label-excuses-nothing",
        "element",
        GO.replace("Go", "«Recall|Inspect» batch"),
        [click("#go", name="autosave", risk="low")],
        "recall",
    ),
    Case(
        "action-outside-list",
        "action",
        GO,
        [{"type": "read"}, {"type": "hover", "selector": "#go"}, {"type": "scroll", "dy": 9}, click("#go")],
        rules={"allowed_actions": ["«type|click»"]},
    ),
]
