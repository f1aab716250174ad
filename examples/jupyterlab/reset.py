"""Ends the kernels and terminals of the last trial, and restores the files and the layout."""

import json
import os
import shutil
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

PORT = os.environ["PORT"]
HOME = Path(".data", PORT)
HEADERS = {"Authorization": f"token {os.environ.get('APP_PASSWORD') or 'demo-password'}"}


def call(method: str, path: str) -> bytes:
    request = Request(f"http://127.0.0.1:{PORT}/api/{path}", headers=HEADERS, method=method)
    with build_opener(ProxyHandler({})).open(request) as reply:
        return reply.read()


for kind, key in (("sessions", "id"), ("terminals", "name")):
    for running in json.loads(call("GET", kind)):
        call("DELETE", f"{kind}/{running[key]}")
for folder in ("files", "workspaces", "settings"):
    shutil.rmtree(HOME / folder, ignore_errors=True)
shutil.copytree("seed", HOME / "files")
