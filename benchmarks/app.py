"""The app that every contender drives. It counts what arrives, so that nobody wins by doing less."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager

from tests.support.server import Server

SUBRESOURCES = 50

_ROWS = "".join(
    f"<tr><td>Customer {n}<td>customer{n}@example.test<td><button>Edit</button>" for n in range(50)
)
_CUSTOMERS = f"""<title>Customers</title><h1>Customers</h1>
<input id=search aria-label=Search><button id=find>Find</button>
<input id=note aria-label=Note><button id=save>Save note</button><p id=result></p>
<table>{_ROWS}</table>
<script>
document.querySelector("#find").onclick = () => (result.textContent = `Found ${{search.value}}`);
save.onclick = () => {{
  result.textContent = `Saved ${{note.value}}`;
  fetch("/notes", {{method: "POST", body: note.value, keepalive: true}});
}};
</script>"""
_PIXEL = base64.b64decode("R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=")
_KINDS = [
    ("<script src={}></script>", "text/javascript", b"/*" + b"x" * 20_000 + b"*/"),
    ("<link rel=stylesheet href={}>", "text/css", b"/*" + b"x" * 5_000 + b"*/"),
    ("<img src={}>", "image/gif", _PIXEL),
]
_REPORT_LOAD = """<script>onload = () => fetch(`/loaded?${performance.now()}`)
  .then(() => document.body.append("Reported"))</script>"""


@contextmanager
def serving() -> Iterator[Server]:
    with Server() as server:
        server.page("/", _CUSTOMERS)
        server.file("/notes", "", status=204)
        tags = []
        for number in range(SUBRESOURCES):
            tag, content_type, content = _KINDS[number % len(_KINDS)]
            server.file(f"/part/{number}", content, content_type, headers={"Cache-Control": "no-store"})
            tags.append(tag.format(f"/part/{number}"))
        server.page("/heavy", f"<body>{''.join(tags)}{_REPORT_LOAD}")
        yield server
