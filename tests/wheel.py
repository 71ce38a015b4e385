"""Builds and installs the package outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path


def install(folder):
    """Returns the `caspo` command, and the options with which a subprocess finds that copy."""
    site = folder / "site"
    arguments = ["install", "--quiet", "--no-deps", "--no-build-isolation", "--target", site, Path(__file__).parents[1]]
    subprocess.run([sys.executable, "-m", "pip", *arguments], check=True)
    environment = {name: value for name, value in os.environ.items() if name != "MLFLOW_TRACKING_URI"}
    options = {"cwd": folder, "env": environment | {"PYTHONPATH": str(site)}, "text": True}
    where = subprocess.check_output([sys.executable, "-c", "import caspo; print(caspo.__file__)"], **options)
    assert where.startswith(str(site))
    return site / "bin" / "caspo", options
