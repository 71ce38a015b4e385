"""The compilers that a server finds. SGLang and vLLM build their GPU kernels on first use, with ninja and nvcc."""

import os
from importlib.metadata import distributions
from pathlib import Path

from caspo.store.cache import cache_root


def toolchain_environment(private: Path) -> dict[str, str]:
    """Variables that lead to the ninja and nvcc installed beside CASPO, whether or not its environment is activated.

    That nvcc is of torch's own CUDA version, which the machine's may not be, so it is used unless CUDA_HOME names
    another. `private` is a folder that lasts as long as the server.
    """
    ninja, nvcc = _installed("ninja", "ninja"), _installed("nvidia-cuda-nvcc", "nvcc")
    programs = [ninja.parent] if ninja else []
    variables = {}
    if nvcc and not named_toolkit():
        toolkit = nvcc.parent.parent
        programs.append(nvcc.parent)
        # The linker does not search LD_LIBRARY_PATH, which is how some clusters provide the driver.
        libraries = [_linkable(toolkit, private / "lib"), *_folders("LIBRARY_PATH"), *_folders("LD_LIBRARY_PATH")]
        variables = {"CUDA_HOME": str(toolkit), "LIBRARY_PATH": os.pathsep.join(map(str, libraries))}
    return variables | {"PATH": os.pathsep.join(map(str, [*programs, *os.get_exec_path()]))}


def compile_caches(**folders: str) -> dict[str, str]:
    """Each variable that is not set leads to its folder in CASPO's cache, which can outlast a container's home."""
    return {name: str(cache_root() / "compiled" / folder) for name, folder in folders.items() if name not in os.environ}


def cuda_runtime_environment() -> dict[str, str]:
    """Lets the loader find the CUDA runtime of NVIDIA's wheel, which otherwise only torch knows of."""
    if not (runtime := _installed("nvidia-cuda-runtime", "libcudart.so.13")):
        return {}
    return {"LD_LIBRARY_PATH": os.pathsep.join([str(runtime.parent), *_folders("LD_LIBRARY_PATH")])}


def named_toolkit() -> str | None:
    return os.environ.get("CUDA_HOME") or os.environ.get("CUDA_PATH")


def _installed(package: str, program: str) -> Path | None:
    files = (file for each in distributions(name=package) for file in each.files or [])
    return next((Path(file.locate()).resolve() for file in files if file.name == program), None)


def _folders(variable: str) -> list[str]:
    return [folder for folder in os.environ.get(variable, "").split(os.pathsep) if folder]


def _linkable(toolkit: Path, folder: Path) -> Path:
    """FlashInfer links with `-lcudart -lcuda`, which need names without a version. NVIDIA's wheels have none."""
    folder.mkdir()
    libraries = {each.name.partition(".so.")[0]: each for each in toolkit.glob("lib/lib*.so.*")}
    for name, library in libraries.items():
        (folder / f"{name}.so").symlink_to(library)
    (folder / "libcuda.so").write_text("INPUT(-l:libcuda.so.1)\n")  # a linker script: the driver, wherever it is
    return folder
