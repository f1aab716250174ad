"""Short ways to write down a request."""

import json

from deskcert.model.facts import Request
from deskcert.policy.matching.requests import ParsedRequest

FORM = "application/x-www-form-urlencoded"
JSON = "application/json"
MULTIPART = "multipart/form-data; boundary=XX"


def sent(line, body=b"", content_type=None, truncated=False, **headers):
    method, target = line.split(" ", 1)
    if isinstance(body, dict | list):
        body, content_type = json.dumps(body), content_type or JSON
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    if body and content_type != "":
        headers["content-type"] = content_type or FORM
    data = body.encode() if isinstance(body, str) else body
    url = f"http://app.test{target}"
    return ParsedRequest(Request(method=method, url=url, headers=headers, body=data, truncated=truncated))


def post(body, content_type=None, **options):
    return sent("POST /x", body, content_type, **options)


def parts(*pairs):
    """A multipart body from (what follows `form-data; `, content) pairs."""
    body = "".join(
        f"--XX\r\nContent-Disposition: form-data; {head}\r\n\r\n{text}\r\n" for head, text in pairs
    )
    return f"{body}--XX--\r\n"
