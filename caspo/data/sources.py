"""From the name of a source to its problems."""

import difflib
import logging
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Literal

from caspo.core.errors import CaspoError
from caspo.core.records import Problem
from caspo.data.catalogue import BENCHMARKS, SUITES, Benchmark, catalogue
from caspo.data.columns import Scoring, to_problems
from caspo.data.fields import MISSING, Broken, Values, column_list, lookup, text_of
from caspo.data.hub import hub_rows, on_hub
from caspo.data.rows import SUFFIXES, Row, as_json, read_rows
from caspo.data.sameness import question_key
from caspo.data.word_problems import GENERATED, word_problems
from caspo.recipe.builtin import CHECKER
from caspo.recipe.data import Columns, DataSettings
from caspo.store.backend import open_backend

log = logging.getLogger(__name__)


def load_problems(source: str, data: DataSettings) -> list[Problem]:
    """The problems of a file, an s3:// URI, a hub id or a name in the catalogue, selected by `data.where`."""
    if source in GENERATED:
        return _generated("train", source, data)
    if source in SUITES and source not in data.benchmarks:
        raise CaspoError(f"{source} is a suite. Give one of its benchmarks: {', '.join(SUITES[source])}.")
    benchmark, rows = _open(source, data, "train")
    if source not in catalogue(data) and data.columns != Columns():
        benchmark = Benchmark(source, columns=data.columns, own=True)
    if source not in data.benchmarks:
        benchmark = benchmark.graded_by(data.rule, "data.rule", data)
    return _problems(replace(benchmark, where=benchmark.where | data.where), rows, data)


def load_test_sets(names: list[str], data: DataSettings) -> dict[str, list[Problem]]:
    """Each of `names` is a benchmark, a suite, a file, a hub id, or BENCHMARK=FILE."""
    known = catalogue(data)
    sources: dict[str, str] = {}
    for source in expanded(names, data):
        name = _test_name(source, known)
        if sources.setdefault(name, source) != source:
            raise CaspoError(f"{sources[name]} and {source} would both be reported as {name!r}. Rename or drop one.")
    return {name: _test_set(source, data) for name, source in sources.items()}


def read_as(name: str, source: str, data: DataSettings) -> list[Problem]:
    """The problems of a file or hub data set that is a copy of the benchmark `name`."""
    return _problems(replace(_named(name, data), source=source), _rows(source, "test"), data)


def fetch_benchmarks(names: list[str], destination: str, data: DataSettings) -> Iterator[tuple[str, int]]:
    """Saves each set's rows, as published, in NAME.jsonl, and yields its name and how many problems it gives.

    With no names: every benchmark that is on the hub, and `data.train` if it is in the catalogue.
    """
    known = catalogue(data)
    usual = [name for name in [*BENCHMARKS, *data.benchmarks, data.train] if name in known]
    names = expanded(names, data) or [name for name in usual if on_hub(known[name].source)]
    asked = {name: _named(name, data) for name in names}
    backend = open_backend(destination)
    # A set is read with the benchmark that it leaves out, so the folder needs that one first.
    needed = [each.without for each in asked.values() if each.without]
    first = {name: BENCHMARKS[name] for name in needed if not _copy_in(destination, name, BENCHMARKS[name])}
    data = data.model_copy(update={"benchmarks_dir": destination})
    for name, benchmark in (first | asked).items():
        rows = _rows(benchmark.source, "test")
        count = len(_problems(benchmark, rows, data))  # first, so that a file that would not load is never written
        file, text = f"{name}.jsonl", "".join(as_json(row.values) + "\n" for row in rows).encode()
        try:
            if not backend.create(file, text) and backend.read(file) != text:
                raise CaspoError(f"{backend.uri(file)} exists and differs from the hub's. Move it, and fetch again.")
        except OSError as error:
            raise CaspoError(f"{destination}: {error.strerror}. Give a folder that can be written.") from None
        yield name, count


def located(name: str, benchmark: Benchmark, data: DataSettings) -> Benchmark:
    """A named set, with its copy in the folder of benchmarks, if there is such a folder, in place of the hub."""
    folder = data.benchmarks_dir or os.environ.get("CASPO_BENCHMARKS")
    if not folder or not on_hub(benchmark.source):
        return benchmark
    if not (copy := _copy_in(folder, name, benchmark)):
        raise CaspoError(
            f"{folder} has no {name}.jsonl. Where the hub can be reached, run: caspo fetch {folder} {name}"
        )
    return replace(benchmark, source=copy)


def named_copy(source: str, data: DataSettings) -> tuple[str, str] | None:
    """The two parts of BENCHMARK=FILE, unless the source is a path with an equals sign in it."""
    name, equals, copy = source.partition("=")
    is_one = equals and (name in catalogue(data) or ("/" not in name and not os.path.lexists(source)))
    return (name, copy) if is_one else None


def expanded(names: list[str], data: DataSettings) -> list[str]:
    return [part for name in names for part in ([name] if name in data.benchmarks else SUITES.get(name, [name]))]


def _named(name: str, data: DataSettings) -> Benchmark:
    known = catalogue(data)
    if name not in known:
        raise CaspoError(f"{name!r} is not a benchmark. {_suggestion(name, data)}")
    return known[name]


def _suggestion(name: str, data: DataSettings) -> str:
    known = [*catalogue(data), *SUITES, *GENERATED]
    close = difflib.get_close_matches(name.lower(), known, n=1)
    return (f"Did you mean {close[0]}? " if close else "") + f"The names are: {', '.join(known)}."


def _test_name(source: str, known: dict[str, Benchmark]) -> str:
    name = source.partition("=")[0]
    if name in known:
        return name
    return PurePosixPath(source).name.replace(":", "-") if on_hub(source) else PurePosixPath(source).stem


def _test_set(source: str, data: DataSettings) -> list[Problem]:
    if source in GENERATED:
        return _generated("test", source, data)
    if copy := named_copy(source, data):
        return read_as(*copy, data)
    benchmark, rows = _open(source, data, "test")
    # The mapping was written for the training set. A test file may be laid out like it, or have the usual names.
    mapped = {field: path for field, path in data.columns if path == "" or (path and _has(rows[0], path))}
    if mapped and source not in catalogue(data) and not benchmark.shape and not benchmark.rule:
        benchmark = replace(benchmark, columns=Columns(**mapped))
    if benchmark.own and source not in data.benchmarks:
        benchmark = benchmark.graded_by(data.rule, "data.rule", data)
    return _problems(benchmark, rows, data)


def _generated(split: Literal["train", "test"], source: str, data: DataSettings) -> list[Problem]:
    problems = word_problems(split, source)
    if not data.rule:
        return problems
    fields = ("id", "question", "answer", "solution")
    rows = [Row(f"{source}, {each.id}", {name: getattr(each, name) for name in fields}) for each in problems]
    return _problems(Benchmark(source).graded_by(data.rule, "data.rule", data), rows, data)


def _has(row: Row, path: str) -> bool:
    try:
        return lookup(row.values, path) is not MISSING
    except Broken:
        return True


def _open(source: str, data: DataSettings, split: str) -> tuple[Benchmark, list[Row]]:
    if benchmark := catalogue(data).get(source):
        benchmark = located(source, benchmark, data)
        return benchmark, _rows(benchmark.source, "test")
    if not source or not (set(source) & set("/.:") or os.path.lexists(source)):
        raise CaspoError(f"{source!r} is neither a file nor a benchmark. {_suggestion(source, data)}")
    stem = PurePosixPath(source).stem.lower()
    for name, benchmark in BENCHMARKS.items():
        if stem in (name, *benchmark.stems) and not on_hub(source):
            return replace(benchmark, source=source), read_rows(source)
    return Benchmark(source, own=True), _rows(source, split)


def _copy_in(folder: str, name: str, benchmark: Benchmark) -> str | None:
    backend = open_backend(folder)
    files = set(backend.keys(""))
    for stem in (name, *benchmark.stems):
        for suffix in SUFFIXES:
            if stem + suffix in files:
                return backend.uri(stem + suffix)
    return None


def _rows(source: str, split: str) -> list[Row]:
    return hub_rows(source, split) if on_hub(source) else read_rows(source)


def _problems(benchmark: Benchmark, rows: list[Row], data: DataSettings) -> list[Problem]:
    if benchmark.rule == CHECKER and not benchmark.checker:
        raise CaspoError(
            f"Nothing can grade {benchmark.source}: the model was trained with a checker, and a model never names "
            "code. Set data.rule to that checker, as FILE.py:NAME, or to a built-in rule."
        )
    where = {column: kept for column, kept in benchmark.subset.items() if _has(rows[0], column)} | benchmark.where
    wanted = {column: {value.casefold() for value in kept} for column, kept in where.items()}
    left_out = 0

    def shape(values: Values) -> Values | None:
        nonlocal left_out
        if not all(_selector(values, column) in kept for column, kept in wanted.items()):
            left_out += 1
            return None
        return benchmark.shape(values) if benchmark.shape else values

    skip_broken = benchmark.skip_broken or data.skip_broken
    problems = to_problems(
        rows,
        benchmark.columns,
        skip_broken=skip_broken,
        shape=shape,
        scoring=Scoring(benchmark.rule, benchmark.checker),
        data=data,
        check_solutions=benchmark.own,
    )
    condition = " and ".join(f"{column} is one of {kept}" for column, kept in where.items())
    if not problems:
        first = ", ".join(f"{column} is {text_of(lookup(rows[0].values, column), column)!r:.60}" for column in where)
        raise CaspoError(f"{benchmark.source} has no row where {condition}. In {rows[0].where}, {first}.")
    if left_out:
        log.warning("%s: took the %d of %d rows where %s", benchmark.source, len(rows) - left_out, len(rows), condition)
    if benchmark.without:
        problems = _without(benchmark.without, problems, data)
    return [replace(problem, prompt=benchmark.prompt) for problem in problems] if benchmark.prompt else problems


def _without(name: str, problems: list[Problem], data: DataSettings) -> list[Problem]:
    """The benchmark is the built-in one, since a recipe's own of that name may be only a part of it."""
    benchmark = located(name, BENCHMARKS[name], data)
    tested = set(map(question_key, _problems(benchmark, _rows(benchmark.source, "test"), data)))
    return [problem for problem in problems if question_key(problem) not in tested]


def _selector(values: Values, column: str) -> str:
    if (value := lookup(values, column)) is MISSING:
        raise Broken(f"there is no column {column!r} to select by. In data.where, name one of: {column_list(values)}")
    return text_of(value, column).casefold()
