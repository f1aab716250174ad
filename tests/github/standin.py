"""A loopback stand-in for GitHub's REST API, artifact service and blob store, with a ledger."""

import base64
import hashlib
import io
import json
import re
import threading
import zipfile
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

REPOSITORY = "acme/shop"
TOKEN = "ghs_standInWorkflowToken"
_CLAIMS = {"scp": "Actions.Example Actions.Results:run-backend-id:job-backend-id"}
RUNTIME_TOKEN = f"e30.{base64.urlsafe_b64encode(json.dumps(_CLAIMS).encode()).decode().rstrip('=')}.signature"
SIGNATURE = "standInSignature"
BOT = "github-actions[bot]"
COMMENTS = f"/repos/{REPOSITORY}/issues/7/comments"


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Fault:
    """Answers in place of the service; with `stored`, after it has done the work. Status 0 hangs up."""

    method: str
    path_end: str
    status: int
    times: int = 1000
    body: object = field(default_factory=lambda: {"message": "Refused"})
    headers: dict = field(default_factory=dict)
    stored: bool = False


class GitHub:
    def __init__(self):
        self.ledger, self.faults, self.comments, self.pulls = [], [], [], []
        self.artifacts = {}
        self.parents = {}
        """Of each commit that GitHub has."""
        self.login = BOT
        self.blob_url = None
        """Set to send uploads to another server."""
        self._created, self._blocks, self._blobs = [], {}, {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def requests(self, method, path_end=""):
        return [seen for seen in self.ledger if seen.method == method and seen.path.endswith(path_end)]

    def add_comment(self, login, body):
        self.comments.append({"id": len(self.comments) + 1, "user": login and {"login": login}, "body": body})
        return self.comments[-1]

    def only_archive(self):
        (content,) = self.artifacts.values()
        return zipfile.ZipFile(io.BytesIO(content))

    def answer(self, request):
        self.ledger.append(request)
        for fault in self.faults:
            if fault.times and fault.method == request.method and request.path.endswith(fault.path_end):
                fault.times -= 1
                if fault.stored:
                    self._serve(request)
                return fault.status, fault.body, fault.headers
        return *self._serve(request), {}

    def _serve(self, request):
        if request.path.startswith("/blob/"):
            return self._blob(request)
        service, token = (self._twirp, RUNTIME_TOKEN) if "/twirp/" in request.path else (self._rest, TOKEN)
        if request.headers.get("authorization") != f"Bearer {token}":
            return 401, {"message": "Bad credentials"}
        return service(request)

    def _rest(self, request):
        if request.path == "/user":
            refused = 403, {"message": "Resource not accessible by integration"}
            return refused if self.login.endswith("[bot]") else (200, {"login": self.login})
        if request.path == "/graphql":
            return 200, {"data": {"viewer": {"login": self.login}}}
        kind, _, name = request.path.removeprefix(f"/repos/{REPOSITORY}/").rpartition("/")
        if kind == "pulls":
            return next(((200, pull) for pull in self.pulls if str(pull["number"]) == name), (404, {}))
        if kind == "git/commits":
            parents = [{"sha": sha} for sha in self.parents.get(name, ())]
            return (200, {"parents": parents}) if parents else (404, {})
        if request.method == "GET":
            items = self.pulls if request.path.endswith("/pulls") else self.comments
            size, page = min(int(request.query.get("per_page", 30)), 100), int(request.query.get("page", 1))
            return 200, items[(page - 1) * size : page * size]
        if len(request.json["body"]) > 65_536:
            return 422, {"message": "Body is too long"}
        if request.method == "POST":
            return 201, self.add_comment(self.login, request.json["body"])
        comment = self.comments[int(request.path.rpartition("/issues/comments/")[2]) - 1]
        comment["body"] = request.json["body"]
        return 200, comment

    def _twirp(self, request):
        name = request.json["name"]
        if request.path.endswith("/CreateArtifact"):
            if name in self._created or re.search(r'[":<>|*?\\/\r\n]', name):
                return 409, {"code": "already_exists", "msg": "That name cannot be used"}
            self._created.append(name)
            signed = self.blob_url or f"{self.url}/blob/runs/{name}?sig={SIGNATURE}"
            return 200, {"ok": True, "signed_upload_url": signed}
        if not self.blob_url:
            content = self._blobs[name]
            expected = str(len(content)), f"sha256:{hashlib.sha256(content).hexdigest()}"
            if (request.json["size"], request.json["hash"]) != expected:
                return 400, {"code": "invalid_argument", "msg": "Wrong size or hash"}
            self.artifacts[name] = content
        return 200, {"ok": True, "artifact_id": "4242"}

    def _blob(self, request):
        if request.query.get("sig") != SIGNATURE or "authorization" in request.headers:
            return 403, b""
        if request.query["comp"] == "block":
            self._blocks[request.query["blockid"]] = request.body
        else:
            listed = re.findall("<Latest>(.*?)</Latest>", request.body.decode())
            self._blobs[request.path.rpartition("/")[2]] = b"".join(map(self._blocks.pop, listed))
        return 201, b""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        target = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        request = Request(self.command, target.path, dict(parse_qsl(target.query)), headers, body)
        status, reply, extra = self.server.github.answer(request)
        if status:
            content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
            self.send_response(status)
            for name, value in {"Content-Length": str(len(content)), **extra}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    do_POST = do_PUT = do_PATCH = do_GET

    def log_message(self, *_):
        pass
