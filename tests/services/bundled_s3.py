"""Runs the commands of the chart's S3 pod, and prints what it found. It needs a network namespace of its own."""

import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import yaml

from caspo.store.backend import open_backend
from caspo.store.s3 import PART_BYTES
from tests.services.servers import BUCKET, Server

TEMPLATE = (Path(__file__).parents[2] / "charts/caspo/templates/s3.yaml").read_text()
ENDPOINT = "http://192.0.2.1:8333"  # an address that the namespace is given, and that stands for the pod's
KEYS = {"AWS_ACCESS_KEY_ID": "writer", "AWS_SECRET_ACCESS_KEY": "secret"}


class Container(Server):
    def __init__(self, command):
        self.command, self.folder, self.own_environment = command, Path.cwd(), os.environ | KEYS

    def probe(self):
        httpx.get(f"{ENDPOINT}/healthz").raise_for_status()


def main():
    for command in ("ip link set lo up", "ip address add 192.0.2.1/32 dev lo"):
        subprocess.run(shlex.split(command), check=True)
    weed = yaml.safe_load(re.search(r"command:\n((?: +- .*\n)+)", TEMPLATE)[1].replace("/data", "."))
    forward = yaml.safe_load(re.search(r"command: (\[python.*)", TEMPLATE)[1])
    containers = [Container([os.environ["CASPO_TEST_WEED"], *weed[1:]]), Container([sys.executable, *forward[1:]])]
    with ExitStack() as stack:
        for container in containers:
            stack.callback(container.start().stop)
        containers[0].wait()
        os.environ.update(KEYS, AWS_ENDPOINT_URL=ENDPOINT)
        backend, weights = open_backend(f"s3://{BUCKET}/run"), os.urandom(2 * PART_BYTES + 5)
        backend._s3.client.create_bucket(Bucket=BUCKET)
        with backend.scratch() as folder:
            (folder / "weights").write_bytes(weights)
            backend.put(folder, "model")
        listening = [line.split()[3] for line in subprocess.check_output(["ss", "-Hltn"], text=True).splitlines()]
        found = {
            "listening": listening,
            "whole": backend.read("model/weights") == weights,
            "anonymous": httpx.get(f"{ENDPOINT}/{BUCKET}").status_code,
        }
        containers[1].process.terminate()
        found["status"] = containers[1].process.wait(10)
    print(json.dumps(found))


if __name__ == "__main__":
    main()
