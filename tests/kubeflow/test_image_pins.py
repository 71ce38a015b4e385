import re
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.kubeflow.conftest import PIPELINES

ROOT = PIPELINES.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
LISTS = re.findall(r"^lock (\S+) \S+ (.+)$", (ROOT / "images" / "lock").read_text(), re.MULTILINE)


def requirements(lines):
    for requirement in map(Requirement, lines):
        if requirement.name == PROJECT["name"]:
            for extra in requirement.extras:
                yield from requirements(PROJECT["optional-dependencies"][extra])
        else:
            yield requirement


def pins(name):
    return dict(line.split("==") for line in (ROOT / "images" / "requirements" / f"{name}.txt").read_text().split())


@pytest.mark.parametrize(("name", "extras"), LISTS)
def test_each_images_list_satisfies_pyproject(name, extras):
    pinned = pins(name)
    for each in requirements([*PROJECT["dependencies"], f"{PROJECT['name']}[{extras.replace(' ', ',')}]"]):
        version = pinned.get(canonicalize_name(each.name))
        assert version and version in each.specifier, f"{each} is not in {name}.txt: run images/lock"


def test_core_has_no_torch():
    assert not pins("core").keys() & {"torch", "transformers"}


def test_the_charts_default_tags_are_those_that_images_build_gives():
    chart, cpu = (
        yaml.safe_load((ROOT / "charts/caspo" / name).read_text()) for name in ("Chart.yaml", "values-cpu.yaml")
    )
    assert (chart["appVersion"], cpu["images"]["tag"]) == (PROJECT["version"], f"{PROJECT['version']}-cpu")
