"""Which of a run's models the registry needs. Where MLflow cannot say, this raises and does not guess."""

import json
from dataclasses import dataclass

from caspo.store.artifacts import Artifact
from caspo.store.mlflow.client import is_at_hand, is_missing, registry


@dataclass(frozen=True)
class Versions:
    """Those of every model in the MLflow at hand."""

    places: dict[str, str]  # models:/NAME/VERSION -> all that it says of where its files lie

    @classmethod
    def ask(cls) -> "Versions | None":
        """None if there is neither an MLFLOW_TRACKING_URI nor an mlflow.db here."""
        if not is_at_hand():
            return None
        with registry() as client:
            found = list(page := client.search_model_versions())
            while page.token:
                found += (page := client.search_model_versions(page_token=page.token))
        return cls({f"models:/{each.name}/{each.version}": json.dumps([each.source, each.tags]) for each in found})

    def needing(self, model: Artifact) -> str | None:
        """By its folder's name, which comes from its contents, and so still holds after a run has moved."""
        return next((name for name, places in self.places.items() if model.manifest.folder in places), None)


def has_run(run_id: str) -> bool:
    """Whether the MLflow at hand has this run, even as a deleted one."""
    with registry() as client:
        try:
            return bool(client.get_run(run_id))
        except Exception as error:
            if not is_missing(error):
                raise
            return False
