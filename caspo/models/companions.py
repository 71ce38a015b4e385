"""The files beside a model's weights that hold for any model trained from it."""

import shutil
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from caspo.models.calibration import CALIBRATION

TOKENIZER = (
    *("tokenizer*.json", "tokenizer.model*", "*.tiktoken", "tekken.json", "vocab.json", "vocab.txt", "merges.txt"),
    *("special_tokens_map.json", "added_tokens.json", "chat_template.json", "*.jinja"),
)
LICENCES = ("LICEN[CS]E*", "NOTICE*", "USE_POLICY*")
_KEPT = (*TOKENIZER, *LICENCES, "*.json", "*.txt", "*.model")
_OF_THOSE_WEIGHTS = (
    *("config.json", "generation_config.json", "params.json", "*.index.json", "adapter_config.json", "*quant*.json"),
    *("caspo.json", CALIBRATION, "trainer_state.json", "*results.json"),
)
_NEVER = (*_OF_THOSE_WEIGHTS, ".*", "*.py", "requirements*.txt")


def _matches(file: Path, patterns: Iterable[str]) -> bool:
    return any(fnmatch(file.name, pattern) for pattern in patterns)


def copy_companions(source: Path, out: Path, but: Iterable[str] = ()) -> None:
    """Copied, not saved again, so that an engine's own version of transformers reads them as it did the originals."""
    for file in source.iterdir():
        if file.is_file() and _matches(file, _KEPT) and not _matches(file, [*_NEVER, *but]):
            shutil.copyfile(file, out / file.name)
