"""Judges requests that are small on the wire, or simple, and huge once read. Run under a cap on memory."""

import gzip
import json

from deskcert.model.criteria import RequestMatcher
from tests.policy.builders import JSON, MULTIPART, post, sent

PART = b"--XX\r\nContent-Disposition: form-data; name=a%s\r\n\r\n1\r\n"


def packed(body, content_type=None):
    return post(gzip.compress(body, 1), content_type, content_encoding="gzip")


def repeated(unit):
    return unit * (15 * 2**20 // len(unit))


BODIES = {
    "inflation": lambda: packed(bytes(100 * 2**20)),
    "fields": lambda: packed(repeated(b"a=1&")),
    "objects": lambda: packed(b"[" + repeated(b"{},") + b"{}]", JSON),
    "documents": lambda: packed(repeated(b"{}"), JSON),
    "objects in a field": lambda: packed(b"a=[" + b"%7B%7D%2C" * 10**6 + b"1]"),
    "objects in a string": lambda: packed(b'{"a": "[' + repeated(rb"\u007b}\u002c") + b'1]"}', JSON),
    "nesting": lambda: packed(b"[" * 100_000, JSON),
    "escapes": lambda: packed(b"a=" + repeated(b"%41")),
    "parts": lambda: packed(repeated(PART % b"") + b"--XX--", MULTIPART),
    "parameters": lambda: packed(PART % repeated(b" a=b;") + b"--XX--", MULTIPART),
}


def verdicts():
    rule = RequestMatcher(body={"action": "delete"})
    for name, build in BODIES.items():
        request = build()
        yield name, [request.may_match(rule), request.must_match(rule), request.is_write]
    path, rule = sent("GET /" + "%2525252e;x/\\/../a" * 100_000), RequestMatcher(path="/x")
    yield "path", [path.may_match(rule), path.must_match(rule)]
    yield "graphql", post({"query": "{" + "a " * 10**6 + "}"}).is_write


if __name__ == "__main__":
    print(json.dumps(dict(verdicts())))
