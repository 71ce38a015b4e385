"""One installation: its images, node pools and secrets. The chart writes it and the pipelines are compiled for it."""

import os
from typing import Any, Literal

import yaml
from pydantic import NonNegativeInt, ValidationError

from caspo.core.errors import CaspoError
from caspo.recipe.base import Settings

VARIABLE = "CASPO_SITE"
Size = Literal["watcher", "core", "engine", "train"]


def pool_name(size: Size) -> str:
    """As the chart's values have it."""
    return "cpu" if size in ("watcher", "core") else "gpu"


class Toleration(Settings):
    key: str = ""
    operator: Literal["Equal", "Exists"] = "Equal"
    value: str = ""
    effect: str = ""

    def tolerates(self, key: str, value: str | None, effect: str) -> bool:
        if self.effect not in ("", effect):
            return False
        if self.operator == "Exists":
            return self.key in ("", key)
        return (self.key, self.value) == (key, value or "")


class Scratch(Settings):
    size: str = ""  # empty reserves nothing
    storage_class: str = ""  # empty is the node's own disk


class Pool(Settings):
    node_selector: dict[str, str]
    tolerations: list[Toleration]
    affinity: dict[str, Any]
    labels: dict[str, str]
    annotations: dict[str, str]
    queue: str  # Kueue's
    priority_class: str
    deadline_seconds: NonNegativeInt  # 0 is none
    grace_seconds: NonNegativeInt
    scratch: Scratch
    volumes: list[dict[str, Any]]
    volume_mounts: list[dict[str, Any]]
    extra_resources: dict[str, str]
    scales_from_zero: bool = False
    gpus_per_node: NonNegativeInt = 0  # of the nodes that an autoscaler would add; 0 is unknown


class Resources(Settings):
    cpu: str
    memory: str


class SecretVariable(Settings):
    variable: str
    secret: str
    key: str


class Site(Settings):
    store: str  # the s3:// prefix of all runs
    recipe: str  # the one that the form offers
    rounds_drawn: NonNegativeInt  # 0 is as many as that recipe has
    kfp_url: str  # these two are for links, so they are as a browser reaches them
    mlflow_url: str
    images: dict[str, str]
    pull_policy: str
    pull_secrets: list[str]
    pod_labels: dict[str, str]
    environment: dict[str, str]
    secrets: list[SecretVariable]
    cpu_pool: Pool
    gpu_pool: Pool
    gpu_resource: str  # empty where the GPU steps run on CPUs
    resources: dict[Size, Resources]
    shared_memory: str
    model_cache: str  # the name of a volume claim, or empty
    parallel_shards: NonNegativeInt  # 0 is no limit
    retries: NonNegativeInt
    retry_policy: str

    def pool(self, size: Size) -> Pool:
        return self.gpu_pool if pool_name(size) == "gpu" else self.cpu_pool

    @classmethod
    def parse(cls, text: str, where: str) -> "Site":
        try:
            return cls.model_validate(yaml.safe_load(text))
        except (ValidationError, yaml.YAMLError) as error:
            raise CaspoError(
                f"{where} does not describe an installation of this version of CASPO: {' '.join(str(error).split())}. "
                "Use the chart and the images of one version."
            ) from None

    @classmethod
    def from_environment(cls) -> "Site":
        return cls.parse(os.environ.get(VARIABLE, ""), VARIABLE)
