import re
import tomllib
from importlib.metadata import distributions

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from caspo.doctor.install import CUDA
from images import check
from tests.kubeflow.conftest import PIPELINES

ROOT = PIPELINES.parent
REQUIREMENTS = ROOT / "images" / "requirements"
DOCKERFILE = (ROOT / "images" / "Dockerfile").read_text()
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
LISTS = re.findall(r"^lock (\S+) (.+)$", (ROOT / "images" / "lock").read_text(), re.MULTILINE)


def requirements(lines):
    for requirement in map(Requirement, lines):
        if requirement.name == PROJECT["name"]:
            for extra in requirement.extras:
                yield from requirements(PROJECT["optional-dependencies"][extra])
        else:
            yield requirement


def pins(name):
    return check.read_pins(REQUIREMENTS / f"{name}.txt")


@pytest.mark.parametrize(("name", "extras"), LISTS)
def test_each_images_list_satisfies_pyproject(name, extras):
    pinned = pins(name)
    for each in requirements([*PROJECT["dependencies"], f"{PROJECT['name']}[{extras.replace(' ', ',')}]"]):
        version = pinned.get(canonicalize_name(each.name))
        assert version and version in each.specifier, f"{each} is not in {name}.txt: run images/lock"


def test_every_list_is_locked_and_every_line_is_one_exact_version():
    lists = {each.stem for each in REQUIREMENTS.iterdir()}
    assert lists == {name for name, _ in LISTS} | {"sglang-kernels"}
    for name in lists:
        for version in pins(name).values():
            Version(version)


@pytest.mark.parametrize("name", ["sglang", "gpu"])
def test_what_the_lock_does_not_look_up_is_pinned_for_this_sglang(name):
    assert pins("sglang-kernels").items() <= pins(name).items()
    assert f"sglang=={pins(name)['sglang']} " in (REQUIREMENTS / "sglang-kernels.txt").read_text()


@pytest.mark.parametrize("name", ["core", "deepspeed", "sglang", "vllm", "gpu"])
def test_what_a_pinned_package_requires_is_pinned_too(name):
    """For the versions that are installed here. An image's build checks all of its own, the engine among them."""
    pinned = pins(name)
    installed = {(canonicalize_name(each.name), each.version) for each in distributions()}
    known = [package for package, _ in pinned.items() & installed]
    assert len(known) > 50
    assert not list(check.unpinned(pinned, known))


def test_a_missing_pin_and_a_wrong_one_are_both_found():
    pinned = pins("core") | {"botocore": "1.0"}
    del pinned["jmespath"]
    found = [Requirement(each.removeprefix("boto3 needs ")).name for each in check.unpinned(pinned, ["boto3"])]
    assert sorted(found) == ["botocore", "jmespath"]


@pytest.mark.parametrize("name", ["sglang", "vllm", "gpu"])
def test_an_engine_has_a_whole_compiler_of_the_cuda_version_that_it_runs_on(name):
    pinned = pins(name)
    parts = ["cuda-toolkit", "nvidia-nvvm", *(f"nvidia-cuda-{each}" for each in ("nvcc", "crt", "cccl", "runtime"))]
    ((major, _),) = {Version(pinned[part]).release[:2] for part in parts}
    assert major == CUDA
    assert {"ninja", "nvidia-curand"} <= pinned.keys()  # FlashInfer's sampler includes curand.h


def test_every_stage_of_libraries_is_checked():
    stages = re.findall(r"^FROM (?:cpu|core|transformers|cuda|sglang) AS (\w+)$", DOCKERFILE, re.MULTILINE)
    assert sorted(stages) == sorted(check.MODULES)
    assert DOCKERFILE.index("\nUSER ") < DOCKERFILE.index("\nRUN check-image $LIBRARIES")


def test_core_has_no_torch():
    assert not pins("core").keys() & {"torch", "transformers"}


def test_the_charts_default_tags_are_those_that_images_build_gives():
    chart, cpu = (
        yaml.safe_load((ROOT / "charts/caspo" / name).read_text()) for name in ("Chart.yaml", "values-cpu.yaml")
    )
    assert (chart["appVersion"], cpu["images"]["tag"]) == (PROJECT["version"], f"{PROJECT['version']}-cpu")
