"""An app for DeskCert to start: a counter kept in `count-PORT`, which is not ready when first asked."""

import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = int(os.environ["PORT"])
COUNT = Path(f"count-{PORT}")
READINESS = iter([503])


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/health":
            self.reply(next(READINESS, 200), "")
        else:
            self.reply(200, f"<p>Count: {len(COUNT.read_text())}.</p><form method=post><button>Add</button>")

    def do_POST(self):
        COUNT.write_text(COUNT.read_text() + "+")
        self.do_GET()

    def reply(self, status, markup):
        with Path(f"log-{PORT}").open("a") as log:
            log.write(f"{self.command} {self.path} {status}\n")
        self.send_response(status)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(markup.encode())


Path(f"pid-{PORT}").write_text(str(os.getpid()))
ThreadingHTTPServer(("127.0.0.1", PORT), Handler).serve_forever()
