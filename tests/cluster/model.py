"""The model that the pipeline trains. The cluster cannot reach the hub, so the tests put it in the bucket."""

from pathlib import Path

from huggingface_hub import snapshot_download

FILES = ["config.json", "generation_config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]


def files():
    folder = Path(snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=FILES))
    return [folder / name for name in FILES]
