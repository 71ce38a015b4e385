"""What a model's config.json says about it. Importing this needs neither torch nor transformers."""

import json
import re
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from caspo.core.errors import CaspoError

UNSTATED_CONTEXT = 32768  # for a model with no limit of its own, such as a recurrent one
DEQUANTISED = ("fp8", "mxfp4")  # transformers can expand these to plain weights as it loads them

_ESSENTIAL = ("hidden_size", "num_hidden_layers", "max_position_embeddings")
_SHAPE = ("intermediate_size", "num_attention_heads", "num_key_value_heads", "head_dim", "vocab_size")
_CONTEXT_NAMES = ("max_position_embeddings", "n_positions", "max_seq_len", "max_target_positions")
_WRITES_NO_TEXT = re.compile(r"For(MaskedLM|PreTraining|QuestionAnswering|\w*Classification|\w*RewardModel)$")


def stated_config(folder: Path) -> dict[str, Any]:
    """A multimodal model's text settings stand in place of the wrapper's."""
    path = folder / "config.json"
    try:
        config = dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (ValueError, TypeError) as error:
        raise CaspoError(f"{path} is damaged ({error}). Restore it.") from error
    return config | {key: value for key, value in (config.get("text_config") or {}).items() if value is not None}


def parsed_config(folder: Path) -> Any:
    """As transformers reads it, with its defaults."""
    from transformers import CONFIG_MAPPING, AutoConfig, __version__

    try:
        return AutoConfig.from_pretrained(folder, trust_remote_code=False)
    except Exception as error:  # each architecture validates its own settings, and raises what it likes
        if (kind := stated_config(folder).get("model_type")) in CONFIG_MAPPING:
            raise CaspoError(f"transformers cannot read {folder}/config.json: {in_one_line(error)}") from error
        raise CaspoError(
            f"{folder} is of type {kind}, which transformers {__version__} does not have, and a model's own code is "
            "never run. Upgrade transformers, or choose another model."
        ) from error


def in_one_line(error: Exception) -> str:
    return " ".join(str(error).split()).rstrip(".") + "."


def completed_config(folder: Path) -> dict[str, Any]:
    """A config.json may leave out what equals its architecture's defaults. transformers knows them, if installed."""
    config = stated_config(folder)
    if not all(name in config for name in _ESSENTIAL) and find_spec("transformers"):
        with suppress(CaspoError):  # whoever loads the model reports that
            text = parsed_config(folder).get_text_config()
            known = {name: getattr(text, name, None) for name in (*_ESSENTIAL, *_SHAPE)}
            return {name: value for name, value in known.items() if value} | config
    return config


def context_of(config: dict[str, Any]) -> int:
    return next((int(config[name]) for name in _CONTEXT_NAMES if (config.get(name) or 0) > 0), UNSTATED_CONTEXT)


def quantisation(config: dict[str, Any]) -> str | None:
    settings = config.get("quantization_config")
    return str(settings.get("quant_method") or "an unnamed method") if settings else None


def require_causal(folder: Path) -> None:
    config = stated_config(folder)
    both_ways = config.get("is_causal") is False or config.get("use_bidirectional_attention") in (True, "all")
    if config.get("is_encoder_decoder"):
        what = "an encoder-decoder model"
    elif both_ways:
        what = "a model whose tokens see later ones"
    elif not (
        what := next((f"a {name}" for name in config.get("architectures") or [] if _WRITES_NO_TEXT.search(name)), "")
    ):
        return
    raise CaspoError(f"{folder} is {what}. Choose a causal language model, which writes a token at a time.")


def require_trainable(folder: Path) -> None:
    require_causal(folder)
    if (method := quantisation(stated_config(folder))) and method not in DEQUANTISED:
        raise CaspoError(
            f"{folder} is quantised with {method}, and such weights cannot be trained. "
            "Give the checkpoint that it was made from, with train.lora if memory is short."
        )
