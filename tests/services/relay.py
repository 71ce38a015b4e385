"""A loopback relay in front of a real server, which records the requests and can lose replies."""

import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.command, self.path))
        fault = self.server.fault(self.command, self.path)
        self.close_connection = True
        if fault == "down":
            return
        upstream = http.client.HTTPConnection("127.0.0.1", self.server.upstream)
        upstream.request(self.command, self.path, body, {k: v for k, v in self.headers.items() if k != "Expect"})
        reply = upstream.getresponse()
        data = reply.read()
        upstream.close()
        if fault == "lose the reply":
            return
        self.send_response_only(reply.status)
        for name, value in reply.getheaders():
            if name.lower() not in ("connection", "transfer-encoding"):
                self.send_header(name, value)
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if fault == "cut the reply" else data)

    do_GET = do_HEAD = do_PUT = do_POST = do_PATCH = do_DELETE = forward


class Relay(ThreadingHTTPServer):
    """`fault(method, path)` may give "down", "lose the reply" or "cut the reply"."""

    request_queue_size = 64

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream, self.requests, self.fault = upstream, [], lambda method, path: None
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def fail(self, fault, method, part="", times=1):
        """Returns a list of the faults that are still to come."""
        left = [fault] * times
        self.fault = lambda verb, path: left.pop() if left and verb == method and part in path else None
        return left

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
