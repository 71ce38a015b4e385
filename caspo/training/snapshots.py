"""Writes the weights that a model in training has just now, for an engine to load."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from peft import PeftModel


@contextmanager
def _merged(model: PeftModel) -> Iterator[None]:
    """Into copies of the frozen weights, since taking an adapter out again would leave them rounded."""
    originals = {weight: weight.data for weight in model.parameters() if not weight.requires_grad}
    for weight, original in originals.items():
        weight.data = original.clone()
    model.merge_adapter()
    yield
    model.unmerge_adapter()
    for weight, original in originals.items():
        weight.data = original


def _save(model: Any, folder: Path) -> None:
    """Without the layers of LoRA. transformers would write on the first node alone."""
    own = {name.replace(".base_layer", ""): each for name, each in model.state_dict().items() if ".lora_" not in name}
    with patch.object(model, "should_save_on_this_rank", lambda _: True):
        model.save_pretrained(folder, state_dict=own)


def write_snapshot(model: Any, folder: Path) -> None:
    """The configuration and the weights, in the precision that they are held in. The model stays as it is."""
    if isinstance(model, PeftModel):
        with _merged(model):
            _save(model.get_base_model(), folder)
    else:
        _save(model, folder)
