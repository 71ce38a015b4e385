"""Which tokens end a model's solution, and which one it is trained to write."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

GENERATION_CONFIG = "generation_config.json"
TRAINED_END = "caspo_end_token_id"  # in a saved model's generation_config.json, which may list several ends


def declared_ends(*settings: dict[str, Any]) -> list[int]:
    """In a generation_config.json or a config.json, in order."""
    values = (each.get("eos_token_id") for each in settings)
    return [token for value in values for token in (value if isinstance(value, list) else [value]) if token is not None]


def known_end(declared: list[int], turn_end: int | None, tokenizer_end: int | None) -> int | None:
    """The token that closes a chat turn, if the model's own settings say that it ends with that.

    A base model often ships the template, and even the tokenizer, of its instruction-tuned form, whose end of turn it
    has never learnt.
    """
    candidates = [token for token in (turn_end, tokenizer_end) if token is not None]
    return next(iter([*(token for token in candidates if token in declared), *declared, *reversed(candidates)]), None)


def list_ends(folder: Path, trained: int, others: Iterable[int]) -> None:
    """So that the saved model stops wherever it stopped in training, whatever runs it."""
    file = folder / GENERATION_CONFIG
    settings = json.loads(file.read_bytes()) if file.exists() else {}
    # With this mark, transformers takes the file for a mere copy of config.json.
    settings.pop("_from_model_config", None)
    settings |= {"eos_token_id": [trained, *sorted(set(others) - {trained})], TRAINED_END: trained}
    file.write_text(json.dumps(settings, indent=2))
