import json
import os
import subprocess
import sys
from pathlib import Path


def test_smoke_trains_a_real_model_from_a_built_wheel_outside_the_checkout(tmp_path):
    root = Path(__file__).parents[2]
    install = ["install", "--quiet", "--no-deps", "--no-build-isolation", "--target", tmp_path / "site", root]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    environment = {name: value for name, value in os.environ.items() if name != "MLFLOW_TRACKING_URI"}
    options = {"cwd": tmp_path, "env": environment | {"PYTHONPATH": str(tmp_path / "site")}, "text": True}
    where = subprocess.check_output([sys.executable, "-c", "import caspo; print(caspo.__file__)"], **options)
    assert where.startswith(str(tmp_path))
    output = subprocess.check_output([tmp_path / "site/bin/caspo", "run", "smoke"], **options)
    summary = json.loads((tmp_path / "runs/smoke/summary.json").read_text())
    assert sum(summary["rounds"][1]["pairs"].values()) >= 1
    assert summary["rounds"][summary["best_round"]]["model"] in output
    assert (tmp_path / "runs/smoke/report.html").exists() and (tmp_path / "mlflow.db").exists()
