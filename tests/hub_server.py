"""As much of the Hugging Face hub as an upload needs, on loopback. Weights go by Git LFS."""

import base64
import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler, HTTPServer

import yaml

TOKEN = "hf_test"


class Hub(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.private, self.files, self.objects = {}, {}, {}

    def create(self, body):
        asked = json.loads(body)
        repo = f"{asked.get('organization') or 'me'}/{asked['name']}"
        if repo in self.files:
            return 409, {"error": "You already created this model repo", "url": f"{self.url}/{repo}"}
        self.private[repo] = asked.get("private") or asked.get("visibility") == "private"
        self.files[repo] = {".gitattributes": b""}
        return 200, {"url": f"{self.url}/{repo}"}

    def info(self, body, repo):
        names = [{"rfilename": name} for name in self.files[repo]]
        return 200, {"id": repo, "private": self.private[repo], "siblings": names}

    def validate(self, body):
        metadata = yaml.safe_load(json.loads(body)["content"].split("---")[1])
        is_valid = re.fullmatch(r"[\w-]+/[\w.-]+", metadata.get("base_model", "a/b"))
        return (200, {}) if is_valid else (400, {"errors": [{"message": "base_model is not a model id"}]})

    def preupload(self, body):
        modes = {
            each["path"]: "lfs" if b"\0" in base64.b64decode(each["sample"]) else "regular"
            for each in json.loads(body)["files"]
        }
        return 200, {
            "files": [{"path": path, "uploadMode": mode, "shouldIgnore": False} for path, mode in modes.items()]
        }

    def batch(self, body):
        asked = json.loads(body)["objects"]
        return 200, {
            "objects": [each | {"actions": {"upload": {"href": f"{self.url}/lfs/{each['oid']}"}}} for each in asked]
        }

    def store(self, body, oid):
        if hashlib.sha256(body).hexdigest() != oid:
            return 400, {"error": "wrong hash"}
        self.objects[oid] = body
        return 200, {}

    def commit(self, body, repo):
        for line in map(json.loads, body.splitlines()):
            kind, value = line["key"], line["value"]
            if kind == "file":
                self.files[repo][value["path"]] = base64.b64decode(value["content"])
            elif kind == "lfsFile":
                self.files[repo][value["path"]] = self.objects[value["oid"]]
            elif kind == "deletedFile":
                del self.files[repo][value["path"]]
        return 200, {"commitUrl": f"{self.url}/{repo}/commit/{'a' * 40}", "commitOid": "a" * 40}


_ROUTES = {
    "POST /api/repos/create": Hub.create,
    "GET /api/models/([^/]+/[^/]+)": Hub.info,
    "POST /api/validate-yaml": Hub.validate,
    "POST /api/models/.+/preupload/main": Hub.preupload,
    "POST /.+/info/lfs/objects/batch": Hub.batch,
    "PUT /lfs/(.+)": Hub.store,
    "POST /api/models/(.+)/commit/main": Hub.commit,
}


class _Handler(BaseHTTPRequestHandler):
    def _reply(self, body):
        if self.command != "PUT" and self.headers.get("Authorization") != f"Bearer {TOKEN}":
            return 401, {"error": "Invalid credentials in Authorization header"}
        for pattern, route in _ROUTES.items():
            if match := re.fullmatch(pattern, f"{self.command} {self.path.partition('?')[0]}"):
                return route(self.server, body, *match.groups())
        return 404, {"error": "Not found"}

    def do_POST(self):
        status, reply = self._reply(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        data = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_PUT = do_POST

    def log_message(self, *_):
        pass
