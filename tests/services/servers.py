"""Real servers on loopback that a test can stop and start again with their data."""

import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import boto3
import httpx
from botocore.config import Config

BUCKET = "caspo"


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class Server:
    process = None

    def start(self):
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, env=self.own_environment, stdout=log, stderr=log, start_new_session=True
            )
        return self

    def wait(self):
        deadline = time.monotonic() + 120
        while True:
            try:
                self.probe()
                return self
            except Exception as error:
                if self.process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError((self.folder / "log").read_text()[-3000:]) from error
                time.sleep(0.2)

    def stop(self):
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


class Seaweed(Server):
    """The key `writer` may do anything, and `reader` only read and list."""

    def __init__(self, program, folder):
        self.folder, secret = folder, secrets.token_hex(16)
        roles = {"writer": ["Admin", "Read", "Write", "List"], "reader": ["Read", "List"]}
        identities = [
            {"name": name, "credentials": [{"accessKey": name, "secretKey": secret}], "actions": actions}
            for name, actions in roles.items()
        ]
        (folder / "s3.json").write_text(json.dumps({"identities": identities}))
        names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
        ports = dict(zip(names, free_ports(len(names)), strict=True))
        self.port = ports["s3.port"]
        self.command = [
            program,
            *("server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
            *("-master.peers=none", "-master.volumeSizeLimitMB=1024", "-volume.max=100"),
            *("-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"),
            *(f"-{name}={port}" for name, port in ports.items()),
        ]
        self.own_environment = {"HOME": str(folder)}
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "writer",
            "AWS_SECRET_ACCESS_KEY": secret,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }
        self.client = boto3.Session("writer", secret, region_name="us-east-1").client(
            "s3", endpoint_url=self.environment["AWS_ENDPOINT_URL"], config=Config(retries={"total_max_attempts": 1})
        )

    def probe(self):
        if not self.client.list_buckets().get("Buckets"):
            self.client.create_bucket(Bucket=BUCKET)
        self.client.put_object(Bucket=BUCKET, Key="ready", Body=bytes(4096))


class Mlflow(Server):
    def __init__(self, folder, s3):
        self.folder, (self.port,) = folder, free_ports(1)
        self.environment = {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{self.port}"}
        self.command = [
            *(sys.executable, "-m", "mlflow", "server", "--host=127.0.0.1", f"--port={self.port}", "--workers=1"),
            *("--backend-store-uri=sqlite:///mlflow.db", f"--default-artifact-root=s3://{BUCKET}/mlflow"),
            "--no-serve-artifacts",
        ]
        self.own_environment = {
            **os.environ,
            **s3.environment,
            "MLFLOW_DISABLE_TELEMETRY": "true",
            "MLFLOW_MODEL_CATALOG_URI": "",
            "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        }

    def probe(self):
        httpx.get(self.environment["MLFLOW_TRACKING_URI"] + "/health").raise_for_status()
