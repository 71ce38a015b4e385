import json
import os
import subprocess
import sys
from pathlib import Path


def test_the_charts_s3_pod_opens_the_s3_port_and_no_other():
    command = ["unshare", "--map-root-user", "--net", sys.executable, "-m", "tests.services.bundled_s3"]
    environment = {key: value for key, value in os.environ.items() if "proxy" not in key.lower()}
    environment["PYTHONPATH"] = str(Path(__file__).parents[2])
    found = json.loads(subprocess.check_output(command, env=environment, timeout=300))
    inner = [each for each in found["listening"] if each.startswith("127.0.0.1:")]
    assert "127.0.0.1:18334" in inner
    assert {each.rpartition(":")[2] for each in found["listening"] if each not in inner} == {"8333"}
    assert (found["whole"], found["anonymous"], found["status"]) == (True, 403, 0)
