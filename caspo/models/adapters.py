"""A LoRA adapter as a model. It is merged into a copy of its base, which every engine and trainer can then load."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

from caspo.core.errors import CaspoError, require_package
from caspo.models.codec import model_config
from caspo.models.companions import TOKENIZER, copy_companions
from caspo.models.ends import GENERATION_CONFIG

ADAPTER_CONFIG, ADAPTER_WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
_HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_EMBEDDING = re.compile(r"\.(embed_tokens|wte|lm_head)\.")


def is_adapter(folder: Path) -> bool:
    return (folder / ADAPTER_CONFIG).is_file()


def _settings(folder: Path, place: str) -> dict[str, Any]:
    try:
        settings = dict(json.loads((folder / ADAPTER_CONFIG).read_bytes()))
    except (ValueError, TypeError):
        raise CaspoError(f"{place}/{ADAPTER_CONFIG} is damaged. Restore it.") from None
    if (kind := settings.get("peft_type")) != "LORA":
        raise CaspoError(f"{place} is a {kind} adapter, and only LoRA is merged. Give the merged model.")
    if settings.get("megatron_config"):  # with which peft imports a module that the file names
        raise CaspoError(f"{place} needs code that its megatron_config names, which is never run. Merge it yourself.")
    return settings


def base_of(folder: Path, place: str, on_this_machine: bool) -> tuple[str, bool]:
    """The base's name, and whether that is a hub id.

    Anyone may have written the name. So beyond the hub it reaches only where the adapter itself lies: this machine's
    folders, or the same bucket.
    """
    settings = _settings(folder, place)
    name, revision = str(settings.get("base_model_name_or_path") or ""), settings.get("revision")
    if on_this_machine and name and ":/" not in name:
        for candidate in (folder / Path(name).expanduser(), Path(name)):
            if (candidate / "config.json").is_file():
                return str(candidate.resolve()), False
    if (bucket := re.match(r"s3://[^/]+/", place)) and name.startswith(bucket[0]) and ".." not in name.split("/"):
        return name, False
    if _HUB_ID.fullmatch(name):
        return f"{name}@{revision}" if revision else name, True
    nearby = " or a model's folder" if on_this_machine else " or a model in the same bucket" if bucket else ""
    raise CaspoError(
        f"The adapter {place} names {name!r} as its base, which is not a hub id{nearby}. "
        f"In a local copy of it, set base_model_name_or_path in {ADAPTER_CONFIG}."
    )


def describe(adapter: Path, base: Path, out: Path) -> None:
    """Writes all of the merged model but its weights. An adapter's own tokenizer is the one it was trained with."""
    copy_companions(base, out, but=TOKENIZER if (adapter / "tokenizer.json").is_file() else ())
    copy_companions(adapter, out)
    for source, name in [(base, "config.json"), (base, GENERATION_CONFIG), (adapter, GENERATION_CONFIG)]:
        if (source / name).is_file():
            shutil.copyfile(source / name, out / name)


def _fit_embeddings(model: Any, weights: dict[str, Any], settings: dict[str, Any]) -> None:
    """An adapter may bring more tokens, or change only one of two layers that share their weights."""
    import torch

    touched = {name: weight for name, weight in weights.items() if _EMBEDDING.search(name)}
    whole = [weight for name, weight in touched.items() if name.endswith(".weight") and "lora_" not in name]
    if whole:
        model.resize_token_embeddings(len(whole[0]), mean_resizing=False)
    if touched and not (settings.get("ensure_weight_tying") or settings.get("trainable_token_indices")):
        head = model.get_output_embeddings()
        head.weight = torch.nn.Parameter(head.weight.detach().clone())
        model.config.tie_word_embeddings = model.config.get_text_config().tie_word_embeddings = False


def merge(adapter: Path, base: Path, place: str, out: Path) -> None:
    """In float32, since half precision would round much of an adapter away."""
    if not (adapter / ADAPTER_WEIGHTS).is_file():
        raise CaspoError(f"{place} has no {ADAPTER_WEIGHTS}. Pickled weights are not loaded: convert them.")
    if model_config(base).get("quantization_config"):
        raise CaspoError(f"The base of {place} is quantised. Name its unquantised form in {ADAPTER_CONFIG}.")
    require_package("peft", extra="transformers")
    import torch
    from peft import LoraConfig, PeftModel, set_peft_model_state_dict
    from safetensors import SafetensorError
    from safetensors.torch import load_file

    from caspo.models.devices import load_causal_lm

    model = load_causal_lm(base, torch.float32, "eager")
    try:
        weights = load_file(adapter / ADAPTER_WEIGHTS)
        _fit_embeddings(model, weights, _settings(adapter, place))
        adapted = PeftModel(model, LoraConfig.from_pretrained(str(adapter)))
        loaded = set_peft_model_state_dict(adapted, weights)
        if stray := [*loaded.unexpected_keys, *(name for name in loaded.missing_keys if "lora_" in name)]:
            raise ValueError(f"only one of them has {stray[0]}")
        merged = adapted.merge_and_unload(safe_merge=True)
    except (ValueError, TypeError, RuntimeError, SafetensorError) as error:
        cause = " ".join(str(error).split())[:300]
        raise CaspoError(f"The adapter {place} cannot be merged into its base ({cause}). Check both.") from error
    describe(adapter, base, out)
    if (out / GENERATION_CONFIG).is_file():
        merged.generation_config = type(merged.generation_config).from_pretrained(out)
    merged.save_pretrained(out)
