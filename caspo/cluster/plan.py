"""What the preflight settles. The tasks and workers after it find it in S3, under the id of the KFP run."""

from functools import cached_property
from typing import Self

import yaml
from pydantic import BaseModel

from caspo.core.errors import CaspoError
from caspo.recipe.code import packed
from caspo.recipe.load import load_recipe
from caspo.recipe.schema import Recipe
from caspo.runs.run import Run
from caspo.store.artifacts import Store
from caspo.store.backend import Backend, open_backend

_PLAN, _RECIPE = "plan.json", "recipe.yaml"


def notes_of(store: str, run_id: str) -> str:
    return f"{store}/kubeflow/{run_id}"


def recipe_file(recipe: Recipe) -> bytes:
    return yaml.safe_dump(packed(recipe.model_dump(mode="json")), sort_keys=False).encode()


class Plan(BaseModel):
    run_id: str
    notes: str  # the folder that holds this
    out: str
    evaluated: str | None  # in an evaluation, what to call the model
    pods: dict[str, int]  # by stage
    gpus: dict[str, int]  # by stage, for each pod
    kfp_page: str
    mlflow_url: str

    @property
    def folder(self) -> Backend:
        return open_backend(self.notes)

    @cached_property
    def run(self) -> Run:
        return Run(load_recipe(self.folder.uri(_RECIPE)), Store(self.out))

    def save(self, recipe: Recipe) -> None:
        self.folder.write(_RECIPE, recipe_file(recipe))
        self.folder.write(_PLAN, self.model_dump_json(indent=1).encode())

    @classmethod
    def load(cls, notes: str) -> Self:
        if (data := open_backend(notes).read(_PLAN)) is None:
            raise CaspoError(f"The preflight's notes in {notes} are gone. Clone the run, which goes on where it was.")
        return cls.model_validate_json(data)
