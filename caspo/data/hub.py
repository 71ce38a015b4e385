"""Rows from a data set on the Hugging Face hub, or from a local folder laid out like one."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from caspo.core.errors import CaspoError, CrashError
from caspo.data.rows import SUFFIXES, Row, collect, local_path, read_rows

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*(@[\w./-]+)?")


def on_hub(source: str) -> bool:
    """Whether a source is OWNER/NAME[@REVISION][:CONFIG[:SPLIT]], or a folder in place of OWNER/NAME."""
    if "://" in source:
        return source.startswith("hf://")
    path = local_path(source.partition(":")[0])
    if os.path.lexists(source) or os.path.lexists(path):
        return os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
    return bool(_HUB_ID.fullmatch(source.partition(":")[0])) and path.suffix.lower() not in (*SUFFIXES, ".txt", ".xlsx")


def hub_rows(source: str, default_split: str) -> list[Row]:
    """CONFIG and SPLIT may each join several with `+`. CONFIG may instead be a file in the repository."""
    repository, configs, splits = _parts(source)
    try:
        if configs.lower().endswith(SUFFIXES):
            return read_rows(_file(repository, configs))
        parts = [(config, split) for split in (splits or default_split).split("+") for config in configs.split("+")]
        return collect((row for config, split in parts for row in _split(repository, config, split)), source)
    except CaspoError:
        raise
    except ModuleNotFoundError as error:
        raise CaspoError(f"{source}: reading from the hub needs {error.name}. Install caspo-llm[hub].") from None
    except Exception as error:  # the hub's libraries share no base class, and report a typo with ValueError
        cause = " ".join(str(error).split()).rstrip(".")
        raise CrashError(
            f"{source} is not a file, and could not be loaded as a hub data set: {cause:.500}. "
            "Check the name, written OWNER/NAME:CONFIG:SPLIT. With no internet, "
            "fill a folder with `caspo fetch` and set data.benchmarks_dir or CASPO_BENCHMARKS."
        ) from error


def local_files(source: str) -> list[Path]:
    """The data files of a downloaded data set, and none for one that is on the hub itself."""
    repository, configs, _ = _parts(source)
    if not (folder := local_path(repository)).is_dir():
        return []
    if configs.lower().endswith(SUFFIXES):
        return [folder / configs]
    files = (path for path in folder.rglob("*") if path.name.removesuffix(".gz").endswith((*SUFFIXES, ".arrow")))
    return sorted(path for path in files if path.is_file())


def _parts(source: str) -> tuple[str, str, str]:
    repository, _, rest = re.sub(r"^hf://(datasets/)?", "", source).partition(":")
    configs, _, splits = rest.partition(":")
    return repository, configs, splits


def _place(repository: str) -> tuple[str, str | None]:
    if (folder := local_path(repository)).is_dir():
        return str(folder), None
    name, _, revision = repository.partition("@")
    return name, revision or None


def _file(repository: str, file: str) -> str:
    from huggingface_hub import hf_hub_download

    name, revision = _place(repository)
    if Path(name).is_dir():
        return str(Path(name, file))
    return hf_hub_download(name, file, repo_type="dataset", revision=revision)


def _split(repository: str, config: str, split: str) -> Iterator[Row]:
    from datasets import load_dataset

    from caspo.data.arrow_rows import BATCH_ROWS, arrow_rows

    name, revision = _place(repository)
    dataset = load_dataset(name, config or None, split=split, revision=revision)
    # As Arrow, image columns are not decoded.
    return arrow_rows(dataset.with_format("arrow").iter(BATCH_ROWS), f"{repository}:{config}:{split}")
