"""A run that uses another run's model leaves a note beside it, so that cleaning the other run spares that model."""

import re
from contextlib import suppress

from caspo.core.dotted import flatten
from caspo.core.errors import CaspoError
from caspo.runs.run import Run
from caspo.store.artifacts import Artifact
from caspo.store.backend import is_gone, open_backend
from caspo.store.manifest import digest_of

NOTES = ".caspo-used-by"
_MODEL_OF_A_RUN = re.compile(r"(?P<stage>(.+/)?(sft|round-\d+/train))/[0-9a-f]{12}/?")


def models_named(run: Run) -> list[str]:
    """The policy's, and any critic's."""
    settings = flatten(run.recipe.model_dump(mode="json"))
    return [value for key, value in settings.items() if key.rpartition(".")[2] == "model" and isinstance(value, str)]


def note_borrowed_models(run: Run) -> None:
    for match in filter(None, map(_MODEL_OF_A_RUN.fullmatch, models_named(run))):
        with suppress(CaspoError, OSError):  # the other run may be read-only
            if (stage := open_backend(match["stage"])).read("manifest.json"):
                stage.create(f"{NOTES}/{digest_of(run.uri)[:12]}", run.uri.encode())


def borrowers(model: Artifact) -> list[str]:
    """Those that are not known to be gone."""
    notes = (model.backend.read(key) for key in model.backend.keys(f"{model.path}/{NOTES}"))
    return [note.decode() for note in notes if note and not is_gone(note.decode(), "")]
