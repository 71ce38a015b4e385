"""An OpenAI-compatible endpoint on loopback, which follows a script and then answers by a rule."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

HANG_UP, SILENCE = object(), object()


def completion(content, finish="stop"):
    return 200, {"choices": [{"message": {"role": "assistant", "content": content}, "finish_reason": finish}]}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append(SimpleNamespace(path=self.path, body=body, key=self.headers["Authorization"]))
        answer = self.server.script.pop(0) if self.server.script else self.server.answer(body)
        if answer in (HANG_UP, SILENCE):
            self.close_connection = True
            self.rfile.read(answer is SILENCE)  # until the client leaves
            return
        status, content, *headers = answer
        payload = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        for name, value in [("Content-Length", len(payload)), *headers]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass


@contextmanager
def judge_server(answer):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.script, server.answer = [], [], answer
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
