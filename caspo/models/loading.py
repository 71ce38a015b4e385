"""Which class of transformers a folder is loaded with, and how. All of it follows from the configuration."""

from pathlib import Path
from typing import Any

import torch
from transformers import MODEL_FOR_CAUSAL_LM_MAPPING, MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING

from caspo.core.errors import CaspoError
from caspo.models.architecture import (
    DEQUANTISED,
    in_one_line,
    parsed_config,
    quantisation,
    require_causal,
    stated_config,
)


def class_and_config(folder: Path) -> tuple[Any, Any]:
    """A multimodal model is loaded whole, so that what is saved is again what its engines and processor expect."""
    require_causal(folder)
    config = parsed_config(folder)
    mappings = MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING, MODEL_FOR_CAUSAL_LM_MAPPING
    classes = [mapping[type(config)] for mapping in mappings if type(config) in mapping]
    if not classes or config.is_encoder_decoder:
        raise CaspoError(f"{folder} is of type {config.model_type}, which is no causal language model. Choose one.")
    kind = next((each for each in classes if each.__name__ in (config.architectures or [])), classes[0])
    if kind.config_class is type(config.get_text_config()):
        config = config.get_text_config()
    if quantisation(stated := stated_config(folder)) in DEQUANTISED:
        config.quantization_config = stated["quantization_config"] | {"dequantize": True}
    return kind, config


def own_attention(kind: Any, config: Any) -> str:
    """The quicker of transformers' two portable kernels, unless it lacks something that this model does."""
    capped = getattr(config.get_text_config(), "attn_logit_softcapping", None)
    return "sdpa" if kind._supports_sdpa and not capped else "eager"


def cannot_load(folder: Path, error: Exception) -> CaspoError:
    if method := quantisation(stated_config(folder)):
        return CaspoError(
            f"{folder} is quantised with {method}, which the transformers engine cannot load here: "
            f"{in_one_line(error)} Set engine.kind to vllm or sglang, or give the checkpoint that it was made from."
        )
    return CaspoError(f"transformers cannot load {folder}: {in_one_line(error)}")


def require_quantiser(folder: Path) -> None:
    """transformers would pass over a method that it does not know, and load the packed weights as plain ones."""
    from transformers.quantizers import AutoHfQuantizer

    config = stated_config(folder)
    if quantisation(config) in (None, *DEQUANTISED):
        return
    try:
        quantiser = AutoHfQuantizer.from_config(config["quantization_config"], pre_quantized=True)
        quantiser.validate_environment(device_map=None, weights_only=True)
    except Exception as error:  # each method raises its own
        raise cannot_load(folder, error) from error


def skeleton(folder: Path) -> Any:
    """The model without weights, which shows that it can be built here."""
    kind, config = class_and_config(folder)
    require_quantiser(folder)
    try:
        with torch.device("meta"):
            return kind._from_config(config, attn_implementation=own_attention(kind, config))
    except Exception as error:  # such as a package that one architecture needs
        raise cannot_load(folder, error) from error


def text_body(model: Any) -> Any:
    """From tokens to the last hidden states. Some architectures' `base_model` still holds the output layer."""
    head, body = model.get_output_embeddings(), model.base_model
    while any(part is head for part in body.modules()):
        body = next(
            child for child in body.children() if any(part is model.get_input_embeddings() for part in child.modules())
        )
    return body


def freeze_all_but_text(model: Any) -> None:
    """No text reaches a vision or audio tower, so it would get no gradient."""
    if model.config.get_text_config() is not model.config:
        model.requires_grad_(False)
        for part in (model.get_decoder(), model.get_input_embeddings(), model.get_output_embeddings()):
            part.requires_grad_(True)
