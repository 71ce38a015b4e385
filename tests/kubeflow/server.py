"""A stand-in for the part of KFP's v2beta1 REST API that CASPO calls. It stores runs and does not execute them."""

import json
import re
import threading
import uuid
from collections import defaultdict
from contextlib import contextmanager
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import yaml
from google.protobuf.json_format import ParseDict
from kfp.kubernetes.kubernetes_executor_config_pb2 import KubernetesExecutorConfig
from kfp.pipeline_spec.pipeline_spec_pb2 import PipelineSpec

PAGE = 2  # a server may send fewer than were asked for


class Refusal(Exception):
    pass


class Api:
    def __init__(self):
        self.stored = defaultdict(list)
        self.files = {}
        # In multi-user mode: (token, namespace, resource, verb) -> None, or an HTTP status.
        self.authorise = None
        self.before_creating = lambda kind: None
        self.states = ["SUCCEEDED"]

    def _namespace(self, token, namespace, resource, verb):
        if not self.authorise:
            return ""
        if status := self.authorise(token, namespace or "", resource, verb):
            raise Refusal(status, f"may not {verb} {resource}")
        return namespace

    def _one(self, kind, identifier):
        if found := [each for each in self.stored[kind] if each[f"{kind}_id"] == identifier]:
            return found[0]
        raise Refusal(404, f"no {kind} {identifier}")

    def create(self, kind, owner, fields):
        self.before_creating(kind)
        name = fields.get("name") or fields["display_name"]
        if kind != "run" and any((each["owner"], each["name"]) == (owner, name) for each in self.stored[kind]):
            raise Refusal(409, f"{name} already exists")
        self.stored[kind].append({"display_name": name, **fields, "name": name, "owner": owner})
        self.stored[kind][-1][f"{kind}_id"] = str(uuid.uuid4())
        return self.stored[kind][-1]

    def _list(self, kind, owner, query):
        found = [each for each in self.stored[kind] if each["owner"] == owner]
        for predicate in json.loads(query.get("filter", "{}")).get("predicates", []):
            assert predicate["operation"] == "EQUALS"
            found = [each for each in found if each[predicate["key"]] == predicate["string_value"]]
        found = {"": found, "created_at desc": found[::-1]}[query.get("sort_by", "")]
        start = int(query.get("page_token", 0))
        more = {"next_page_token": str(start + PAGE)} if start + PAGE < len(found) else {}
        return {f"{kind}s": found[start : start + PAGE], "total_size": len(found)} | more if found else {}

    def _upload(self, token, query, file):
        pipeline = self._one("pipeline", query["pipelineid"])
        self._namespace(token, pipeline["owner"], "pipelines", "create")
        spec, platforms = yaml.load_all(file.get_payload(decode=True), yaml.CSafeLoader)
        assert file.get_filename().endswith(".yaml")
        ParseDict(spec, PipelineSpec())
        for executor in platforms["platforms"]["kubernetes"]["deploymentSpec"]["executors"].values():
            ParseDict(executor, KubernetesExecutorConfig())
        fields = {"name": query["name"], "pipeline_id": query["pipelineid"], "description": query.get("description")}
        version = self.create("pipeline_version", query["pipelineid"], fields)
        self.files[version["pipeline_version_id"]] = file.get_payload(decode=True).decode()
        return version

    def versions(self, name, namespace=""):
        """Oldest first."""
        (pipeline,) = (each for each in self.stored["pipeline"] if (each["name"], each["owner"]) == (name, namespace))
        return [each for each in self.stored["pipeline_version"] if each["owner"] == pipeline["pipeline_id"]]

    def compiled(self, name, namespace=""):
        return self.files[self.versions(name, namespace)[-1]["pipeline_version_id"]]

    def answer(self, route, query, token, body):
        if match := re.fullmatch(r"GET (pipeline|experiment)s", route):
            return self._list(match[1], self._namespace(token, query.get("namespace"), f"{match[1]}s", "list"), query)
        if match := re.fullmatch(r"POST (pipeline|experiment)s", route):
            return self.create(match[1], self._namespace(token, body.get("namespace"), f"{match[1]}s", "create"), body)
        if match := re.fullmatch(r"GET pipelines/([\w-]+)/versions", route):
            self._namespace(token, self._one("pipeline", match[1])["owner"], "pipelines", "list")
            return self._list("pipeline_version", match[1], query)
        if route == "POST pipelines/upload_version":
            return self._upload(token, query, body)
        if route == "POST runs":
            owner = self._namespace(token, self._one("experiment", body["experiment_id"])["owner"], "runs", "create")
            self._one("pipeline_version", body["pipeline_version_reference"]["pipeline_version_id"])
            return self.create("run", owner, body)
        if match := re.fullmatch(r"GET runs/([\w-]+)", route):
            return self._one("run", match[1]) | {"state": self.states.pop(0)}
        raise Refusal(404, "Not Found")


@contextmanager
def serving(host="127.0.0.1", port=0):
    api = Api()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url, kind = urlsplit(self.path), self.headers["Content-Type"] or ""
            data = self.rfile.read(int(self.headers["Content-Length"] or 0))
            if kind.startswith("multipart/"):
                (body,) = message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + data).get_payload()
                assert body.get_param("name", header="Content-Disposition") == "uploadfile"
            else:
                body = json.loads(data or "{}") if "json" in kind else {}
            route = f"{self.command} {url.path.removeprefix('/apis/v2beta1/')}"
            token = (self.headers["Authorization"] or "").removeprefix("Bearer ")
            try:
                status, answer = 200, api.answer(route, dict(parse_qsl(url.query)), token, body)
            except Refusal as refusal:
                status, answer = refusal.args[0], {"message": refusal.args[1]}
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        do_POST = do_PUT = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer((host, port), Handler) as server:
        api.url = f"http://{host}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield api
        finally:
            server.shutdown()
