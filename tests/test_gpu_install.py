"""What a server finds on a GPU node, and the doctor's check of it. images/check.py runs the real nvcc."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from caspo.core.errors import CaspoError
from caspo.doctor.checks import Check, Doctor
from caspo.doctor.install import check_compilers, check_install, check_packages
from caspo.engines import process
from caspo.engines.toolchain import toolchain_environment
from caspo.recipe.load import load_recipe


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a package as a wheel would, in an environment that is not activated and a machine with no programs."""
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PATH", str(tmp_path / "nowhere"))
    for name in ("CUDA_HOME", "CUDA_PATH", "CXX", "LIBRARY_PATH", "LD_LIBRARY_PATH"):
        monkeypatch.delenv(name, raising=False)

    def install(name, version="1", requires=(), scripts=None):
        about = site / f"{name.replace('-', '_')}-{version}.dist-info"
        about.mkdir()
        fields = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {each}" for each in requires)]
        (about / "METADATA").write_text("\n".join(fields))
        (about / "RECORD").write_text("".join(f"{path},,\n" for path in scripts or {}))
        for path, script in (scripts or {}).items():
            (site / path).parent.mkdir(parents=True, exist_ok=True)
            (site / path).write_text(f"#!/bin/sh\n{script}\n")
            (site / path).chmod(0o755)
        return site

    return install


def install_nvcc(install, script=""):
    return install("nvidia-cuda-nvcc", scripts={"nvidia/cu13/bin/nvcc": script}) / "nvidia/cu13"


def test_a_server_finds_the_ninja_and_nvcc_of_an_environment_that_is_not_activated(install, tmp_path):
    toolkit = install_nvcc(install)
    (tmp_path / "stand_in.py").write_text(
        "import json, os, shutil\n"
        "print(json.dumps([shutil.which('ninja'), shutil.which('nvcc'), os.environ['CUDA_HOME']]))"
    )
    launch = process.Launch(["stand_in"], {}, {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}, "/")
    with process.start("Server", lambda _: launch, {}) as server:
        server.process.wait(60)
        ninja, nvcc, home = json.loads(server.log.read_text())
    assert subprocess.run([ninja, "--version"], capture_output=True).returncode == 0
    assert (Path(nvcc), Path(home)) == (toolkit / "bin/nvcc", toolkit)


def test_flashinfers_link_line_finds_libraries_that_have_only_versioned_names(install, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    toolkit, driver = install_nvcc(install), tmp_path / "driver"
    for library in (toolkit / "lib/libcudart.so.13", driver / "libcuda.so.1"):
        library.parent.mkdir()
        subprocess.run(["cc", "-shared", "-x", "c", os.devnull, "-o", library], check=True)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(driver))
    link = ["cc", "-shared", "-x", "c", os.devnull, "-lcudart", "-lcuda", "-Wl,--trace"]
    environment = os.environ | toolchain_environment(tmp_path)
    linked = subprocess.run(link, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True)
    found = {Path(line).resolve() for line in linked.stdout.splitlines()}
    assert {toolkit / "lib/libcudart.so.13", driver / "libcuda.so.1"} <= found


@pytest.mark.parametrize("variable", ["CUDA_HOME", "CUDA_PATH"])
def test_a_toolkit_that_the_user_names_is_kept_and_is_blamed_if_it_has_no_nvcc(
    install, tmp_path, monkeypatch, variable
):
    toolkit = install_nvcc(install)
    monkeypatch.setenv(variable, str(tmp_path / "own"))
    environment = toolchain_environment(tmp_path)
    assert environment.keys() == {"PATH"} and str(toolkit) not in environment["PATH"]
    with pytest.raises(CaspoError, match=f"nvcc is missing. Unset CUDA_HOME and CUDA_PATH, which name {tmp_path}/own"):
        check_compilers("Install.")


def test_every_missing_program_is_named_at_once(install, tmp_path, monkeypatch):
    monkeypatch.setattr("caspo.engines.toolchain.distributions", lambda name: [])
    monkeypatch.setattr("sysconfig.get_path", lambda name: str(tmp_path))
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    with pytest.raises(CaspoError, match=r"pip install ninja.*nvcc is missing.*Install g\+\+.*python3-dev"):
        check_compilers("Install.")


@pytest.mark.parametrize(
    ("release", "error", "message"),
    [
        ("12.4", "", "is for CUDA 12.4, and the engines need CUDA 13. Install."),
        ("13.2", "fatal error: curand_kernel.h: No such file", "curand_kernel.h: No such file\nInstall."),
        ("13.2", "#error -- unsupported GNU version!", "g.. that this nvcc supports"),
    ],
)
def test_an_nvcc_that_cannot_build_a_kernel_is_named(install, monkeypatch, release, error, message):
    monkeypatch.setenv("PATH", os.defpath)
    version = f"Cuda compilation tools, release {release}, V{release}.86"
    install_nvcc(install, f'[ "$1" = --version ] && echo "{version}" && exit\necho "{error}" >&2; exit 1')
    with pytest.raises(CaspoError, match=message):
        check_compilers("Install.")


def test_an_engine_whose_torch_was_replaced_or_whose_kernels_are_missing_is_named(install):
    install("some-torch", "2.13.0+cpu")
    install("content", requires=["some-torch==2.13.0", "absent; extra == 'all'", "absent; sys_platform == 'none'"])
    install("engine", requires=["some-torch==2.15.0", "some-kernels==0.4"])
    assert check_packages(["content"], "Install.") == "content 1"
    with pytest.raises(CaspoError) as caught:
        check_packages(["engine", "absent"], "Install.")
    assert str(caught.value) == (
        "engine needs some-torch==2.15.0, and 2.13.0+cpu is installed; "
        "engine needs some-kernels==0.4, which is not installed; absent is not installed. Install."
    )


@pytest.mark.parametrize(
    ("settings", "packages", "compilers"),
    [
        ([], "deepspeed, peft, sglang, torch, transformers, trl", True),
        (["engine.kind=transformers", "train.zero=0", "train.ranks=1"], "peft, torch, transformers, trl", False),
    ],
)
def test_the_doctor_checks_what_the_recipe_uses(install, monkeypatch, settings, packages, compilers):
    monkeypatch.setattr("caspo.doctor.install.check_packages", lambda packages, remedy: ", ".join(packages))
    monkeypatch.setattr("caspo.doctor.install.check_compilers", lambda remedy: remedy)
    one_engine = ["engine.kind=sglang", "engine.data_parallel=1", "critic.judge.engine.kind=auto"]
    doctor = Doctor(load_recipe("qwen2.5-math-7b", [*one_engine, *settings]), None)
    check_install(doctor)
    assert doctor.checks[0] == Check("packages", True, packages)
    assert any("'.[gpu]'" in each.detail for each in doctor.checks[1:]) == compilers


def test_the_command_names_a_missing_engine_only_where_there_is_a_gpu(caspo, monkeypatch):
    monkeypatch.setattr("caspo.doctor.checks.examine", lambda recipe, memory: Doctor(recipe, memory))
    monkeypatch.setattr("caspo.doctor.install.check_compilers", lambda remedy: "built")
    arguments = ["doctor", "smoke", "--set", "engine.kind=sglang", "--set", "engine.device=auto"]
    monkeypatch.setattr("caspo.doctor.checks.local_gpus", lambda: [])
    assert not caspo(*arguments)[0]
    monkeypatch.setattr("caspo.doctor.checks.local_gpus", lambda: [(80e9, 580)])
    status, output, errors = caspo(*arguments)
    assert status and "Mend: packages." in errors
    assert "sglang is not installed" in output
