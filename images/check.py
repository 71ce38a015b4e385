#!/usr/bin/env python
"""`check-image LIBRARIES`: fails unless the image can load what its steps run. It needs no GPU.

The Dockerfile runs it last, as the image's user, so an image that fails is never tagged or pushed.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from ctypes.util import find_library
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from packaging.utils import canonicalize_name

from caspo.doctor.install import check_compilers, needs
from caspo.engines.toolchain import toolchain_environment

TRAINING = ["deepspeed", "peft", "caspo.training.trainer", "caspo.training.with_trl"]
SGLANG = ["sglang.srt.entrypoints.http_server", "flashinfer", "caspo.engines.sglang"]
MODULES = {
    "core": ["caspo.cli.app"],
    "transformers": ["caspo.engines.embedded", "caspo.serving.app"],
    "trl": TRAINING,
    "deepspeed": [*TRAINING, "triton"],
    "sglang": [*SGLANG, "caspo.serving.app"],
    "online": [*SGLANG, *TRAINING, "caspo.training.online"],
    "vllm": ["vllm.entrypoints.cli.serve", "flashinfer", "caspo.engines.vllm"],
}


def read_pins(path: Path) -> dict[str, str]:
    lines = (line for line in path.read_text().splitlines() if not line.startswith("#"))
    return {canonicalize_name(name): pin for name, pin in (line.split("==") for line in lines)}


def unpinned(pins: dict[str, str], packages: list[str]) -> Iterator[str]:
    """Each requirement of these installed packages that `pins` lacks or contradicts."""
    for package in packages:
        for need in needs(package):
            pin = pins.get(canonicalize_name(need.name))
            if not pin or not need.specifier.contains(pin, prereleases=True):
                yield f"{package} needs {need}"


def check_pins() -> None:
    pins = read_pins(Path("/opt/requirements.txt"))
    # images/lock does not look up SGLang's kernels, so it cannot know what they require in turn.
    resolved = pins.keys() - read_pins(Path("/opt/sglang-kernels.txt")).keys()
    if faults := list(unpinned(pins, sorted(resolved))):
        sys.exit(f"The image's list does not pin these. Run images/lock. {'; '.join(faults)}")


def sglang_is_hooked() -> bool:
    """SGLang only logs a plugin that fails."""
    from sglang.srt.model_executor.model_runner import ModelRunner
    from sglang.srt.plugins import load_plugins

    plain = ModelRunner.sample
    load_plugins()
    return ModelRunner.sample is not plain


def vllm_is_hooked() -> bool:
    from vllm.plugins import load_general_plugins
    from vllm.v1.worker.gpu.sample.sampler import Sampler

    plain = Sampler.__call__
    load_general_plugins()
    return Sampler.__call__ is not plain


def stand_in_for_the_driver(folder: Path) -> None:
    """A kernel is linked to the driver, which only a GPU node has. An empty library of that name lets it link."""
    subprocess.run(["cc", "-shared", "-x", "c", os.devnull, "-o", folder / "libcuda.so.1"], check=True)
    os.environ["LIBRARY_PATH"] = str(folder)


def main(libraries: str, scratch: Path) -> None:
    engine = "sglang" if libraries == "online" else libraries
    is_hooked = {"sglang": sglang_is_hooked, "vllm": vllm_is_hooked}.get(engine)
    if engine in ("sglang", "vllm", "deepspeed"):
        check_pins()
    if is_hooked:
        if not find_library("cuda"):
            stand_in_for_the_driver(scratch)
        print(check_compilers("Run images/lock."))
        os.environ.update(toolchain_environment(scratch))  # the engine loads as it does in a server
    for module in MODULES[libraries]:
        import_module(module)
    print(f"As user {os.getuid()}, imported {', '.join(MODULES[libraries])}")
    if is_hooked:
        if not is_hooked():
            sys.exit(f"{engine} did not load CASPO's entropy plugin.")
        print(f"{engine} {version(engine)} loaded the entropy plugin")


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1] not in MODULES:
        sys.exit(f"Usage: check-image {'|'.join(MODULES)}")
    with tempfile.TemporaryDirectory() as scratch:
        # Libraries make caches as they load. One left in the image could not be written by another user id.
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = scratch
        main(sys.argv[1], Path(scratch))
