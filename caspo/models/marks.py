"""Tells one model's weights from another's, on a server and its client alike, without reading gigabytes."""

import hashlib
from functools import cache
from pathlib import Path

UNKNOWN = 0
SAMPLES, SAMPLE_BYTES = 256, 16_384


def sampled_digest(files: list[Path]) -> str:
    """A hash of evenly spread samples of each file, and so of the whole of a small one."""
    digest = hashlib.sha256()
    for file in files:
        size = file.stat().st_size
        with file.open("rb") as stream:
            for offset in range(0, size, max(SAMPLE_BYTES, size // SAMPLES)):
                stream.seek(offset)
                digest.update(stream.read(SAMPLE_BYTES))
    return digest.hexdigest()


def weights_mark(folder: Path) -> int:
    """In 23 bits, so that a float32 carries it exactly. A server may not have fetched a second copy in other files."""
    files = sorted(folder.glob("model*.safetensors")) or sorted(folder.glob("*.safetensors"))
    return 1 + int(sampled_digest(files), 16) % (2**23 - 1) if files else UNKNOWN


def served_folder(model: str, revision: str | None) -> Path | None:
    """Of what a server was told to load: a folder, or a hub id that it has downloaded."""
    from huggingface_hub import try_to_load_from_cache

    if Path(model).is_dir():
        return Path(model)
    config = try_to_load_from_cache(model, "config.json", revision=revision)
    return Path(config).parent if isinstance(config, str) else None


@cache
def served_mark(model: str, revision: str | None) -> int:
    try:
        return weights_mark(folder) if (folder := served_folder(model, revision)) else UNKNOWN
    except (OSError, ValueError):  # this runs inside somebody's server, which it must not bring down
        return UNKNOWN
