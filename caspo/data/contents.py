"""What a run knows its data by, so that it notices an edit and lets a file move."""

import hashlib

from caspo.core.errors import CaspoError
from caspo.data.catalogue import BENCHMARKS, catalogue
from caspo.data.hub import local_files, on_hub
from caspo.data.rows import local_path, read_rows
from caspo.data.sources import expanded, located, named_copy
from caspo.data.word_problems import GENERATED
from caspo.recipe.data import DataSettings
from caspo.store.backend import open_backend
from caspo.store.manifest import digest_of, file_hash


def identity(source: str) -> str:
    """A file is known by its contents, and anything else by its name."""
    for location in (source, source.partition("=")[2]):
        folder, _, name = location.rpartition("/")
        if location.startswith("s3://") and (data := open_backend(folder).read(name)):
            return hashlib.sha256(data).hexdigest()
        if local_path(location).is_file():
            return file_hash(local_path(location))
    return source


def named_sources(data: DataSettings) -> list[str]:
    return [data.train, *data.test, *(benchmark.source for benchmark in data.benchmarks.values())]


def check_present(source: str, data: DataSettings) -> None:
    """Raises if the source is a file that cannot be read."""
    _, location = named_copy(source, data) or ("", source)
    if expanded([source], data) != [source] or source in (*GENERATED, *catalogue(data)) or on_hub(location):
        return
    try:
        read_rows(location)
    except CaspoError as error:
        raise CaspoError(f"{error} This run's finished work is kept, and goes on once it has its data.") from None


def folder_contents(data: DataSettings) -> dict[str, str]:
    """A hash for each set that is read from the folder of benchmarks, or from a downloaded hub data set."""
    known, places = catalogue(data), {}
    for source in [data.train, *expanded(data.test, data)]:
        name, copy = named_copy(source, data) or (source, None)
        benchmark = known.get(name)
        if benchmark and not copy:
            places[source] = located(name, benchmark, data).source
        elif on_hub(copy or source):
            places[source] = copy or source
        if benchmark and (other := benchmark.without):
            places.setdefault(other, located(other, BENCHMARKS[other], data).source)
    hashes = {source: _hash(place) for source, place in places.items()}
    return {source: mark for source, mark in hashes.items() if mark}


def _hash(place: str) -> str | None:
    if not on_hub(place):
        return identity(place)
    files = local_files(place)
    return digest_of([identity(str(file)) for file in files]) if files else None


def contents_digest(data: DataSettings) -> str:
    """Changes when any file of problems that the settings name does."""
    return digest_of([[identity(source) for source in named_sources(data)], folder_contents(data)])
