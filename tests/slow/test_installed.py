import json
import subprocess

from tests.wheel import install


def test_smoke_trains_a_real_model_from_a_built_wheel_outside_the_checkout(tmp_path):
    command, options = install(tmp_path)
    output = subprocess.check_output([command, "run", "smoke"], **options)
    summary = json.loads((tmp_path / "runs/smoke/summary.json").read_text())
    assert sum(summary["rounds"][1]["pairs"].values()) >= 1
    assert summary["rounds"][summary["best_round"]]["model"] in output
    assert (tmp_path / "runs/smoke/report.html").exists() and (tmp_path / "mlflow.db").exists()
