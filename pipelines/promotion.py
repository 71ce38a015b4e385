"""caspo-promote: `caspo promote` from the UI."""

from typing import Any

from kfp import dsl

from caspo.cli.registry import MARGIN
from caspo.cluster.site import Site
from components import control
from components.placement import place


def promotion(site: Site) -> Any:
    @dsl.pipeline(name="caspo-promote")
    def caspo_promote(name: str, margin: float = MARGIN, rollback: bool = False) -> None:
        """Makes a model's candidate its champion, if it beats its base and is no worse. A refusal fails the run.

        Args:
            name: The model's name in the MLflow registry.
            margin: The loss of accuracy that the comparison must rule out. 0.02 is two points.
            rollback: Give the alias back to the former champion instead.
        """
        # A refusal would only be repeated.
        place(control.promote(name=name, margin=margin, rollback=rollback), site.model_copy(update={"retries": 0}))

    return caspo_promote
