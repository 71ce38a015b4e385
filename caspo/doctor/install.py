"""Whether what is installed on a GPU machine can generate and train."""

import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path

from packaging.requirements import Requirement

from caspo.core.errors import CaspoError
from caspo.critics.critic import OwnModel
from caspo.doctor.checks import Doctor
from caspo.engines.factory import engine_kind
from caspo.engines.toolchain import named_toolkit, toolchain_environment
from caspo.recipe.schema import Recipe

CUDA = 13  # the major version that both engines are built for
COMPILE_SECONDS = 300
# It includes and links what FlashInfer's kernels do, and the header that Triton's launchers do.
TRIAL_KERNEL = """\
#include <Python.h>
#include <cuda/std/limits>
#include <curand_kernel.h>
__global__ void trial(float* out) { *out = cuda::std::numeric_limits<float>::max(); }
"""


def check_install(doctor: Doctor) -> None:
    recipe = doctor.recipe
    engines = _engines(recipe, doctor.own_model)
    packages = sorted(engines | _trainers(recipe))
    remedy = _remedy(packages)
    if packages:
        doctor.attempt("packages", check_packages, packages, remedy)
    if engines - {"transformers"}:
        doctor.attempt("compilers", check_compilers, remedy)


def _engines(recipe: Recipe, own: OwnModel | None) -> set[str]:
    """The kinds that a run starts on this machine's GPUs."""
    kinds = [(recipe.engine, engine_kind(recipe.engine))]
    if own:
        kinds.append((own.engine, engine_kind(own.engine, "judge")))
    return {kind for engine, kind in kinds if not engine.url and engine.device != "cpu"}


def _trainers(recipe: Recipe) -> set[str]:
    if not (recipe.rounds or recipe.sft.problems):
        return set()
    return {"torch", "transformers", "peft", "trl"} | ({"deepspeed"} if recipe.train.sharded else set())


def _remedy(packages: list[str]) -> str:
    if {"sglang", "vllm"} <= set(packages):
        return "SGLang and vLLM cannot share an environment: set both engines' kind to auto, or give one a url."
    install = "'.[vllm,deepspeed]'" if "vllm" in packages else "-c images/requirements/gpu.txt '.[gpu]'"
    return f"Run `pip install {install}` in CASPO's folder."


def needs(package: str) -> list[Requirement]:
    """What an installed package requires on this machine, without its extras."""
    listed = map(Requirement, requires(package) or [])
    return [each for each in listed if not each.marker or each.marker.evaluate({"extra": ""})]


def _version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None


def _unmet(package: str) -> Iterator[str]:
    """A later `pip install` replaces an engine's torch with no more than a warning."""
    if not _version(package):
        yield f"{package} is not installed"
        return
    for need in needs(package):
        if not (found := _version(need.name)):
            yield f"{package} needs {need.name}{need.specifier}, which is not installed"
        elif not need.specifier.contains(found, prereleases=True):
            yield f"{package} needs {need.name}{need.specifier}, and {found} is installed"


def check_packages(packages: list[str], remedy: str) -> str:
    if faults := [fault for package in packages for fault in _unmet(package)]:
        raise CaspoError(f"{'; '.join(faults)}. {remedy}")
    return ", ".join(f"{package} {version(package)}" for package in packages)


def check_compilers(remedy: str) -> str:
    """Builds a small kernel with the programs that a server would find."""
    if named := named_toolkit():
        remedy = f"Unset CUDA_HOME and CUDA_PATH, which name {named}, to use the nvcc that comes with the engine."
    with tempfile.TemporaryDirectory(prefix="caspo-doctor-") as folder:
        environment = os.environ | toolchain_environment(Path(folder))
        nvcc, compiler = _nvcc(environment), environment.get("CXX", "c++")
        headers = Path(sysconfig.get_path("include"))
        missing = []
        if not shutil.which("ninja", path=environment["PATH"]):
            missing.append("ninja is missing. Run `pip install ninja`.")
        if not shutil.which(nvcc):
            missing.append(f"nvcc is missing. {remedy}")
        if not shutil.which(compiler, path=environment["PATH"]):
            missing.append(f"The C++ compiler {compiler} is missing. Install g++.")
        if not (headers / "Python.h").is_file():
            missing.append(f"Python.h is missing from {headers}. Install Python's headers, such as python3-dev.")
        if missing:
            raise CaspoError(" ".join(missing))

        def run(*command: str | Path) -> str:
            return _output(list(map(str, command)), folder, environment, remedy)

        release = re.search(r"release ((\d+)\.\d+)", run(nvcc, "--version"))
        if not release or int(release[2]) != CUDA:
            found = release[1] if release else "of an unknown version"
            raise CaspoError(f"{nvcc} is for CUDA {found}, and the engines need CUDA {CUDA}. {remedy}")
        Path(folder, "trial.cu").write_text(TRIAL_KERNEL)
        run(nvcc, "-c", "-Xcompiler=-fPIC", "-I", headers, "trial.cu")
        libraries = nvcc.parent.parent / "lib64"
        run(compiler, "-shared", "trial.o", "-L", libraries, "-L", libraries / "stubs", "-lcudart", "-lcuda")
    return f"ninja is there, and nvcc {release[1]} at {nvcc} built a kernel"


def _nvcc(environment: dict[str, str]) -> Path:
    """Looks where FlashInfer does, in its order."""
    if toolkit := environment.get("CUDA_HOME") or environment.get("CUDA_PATH"):
        return Path(toolkit, "bin", "nvcc")
    return Path(shutil.which("nvcc", path=environment["PATH"]) or "/usr/local/cuda/bin/nvcc")


def _output(command: list[str], folder: str, environment: dict[str, str], remedy: str) -> str:
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, errors="replace", timeout=COMPILE_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CaspoError(f"{command[0]} did not run: {error}. {remedy}") from None
    if done.returncode:
        if "-l:libcuda.so.1" in done.stderr:
            remedy = "Add the folder of the NVIDIA driver's libcuda.so.1 to LD_LIBRARY_PATH."
        elif "unsupported GNU version" in done.stderr:
            remedy = "Put a g++ that this nvcc supports first on PATH."
        raise CaspoError(f"{command[0]} could not build a kernel:\n{done.stderr.strip()[:800]}\n{remedy}")
    return done.stdout
