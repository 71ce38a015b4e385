"""Settings for problems and benchmarks."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PositiveInt, field_validator

from caspo.recipe.base import Location, Settings
from caspo.recipe.builtin import RULES


def _as_texts(values: Any) -> Any:
    """YAML turns `3` and `true` into other types, while cells are compared as text."""
    values = values if isinstance(values, list) else [values]
    return [str(value) if isinstance(value, int | float) else value for value in values]


# A row is kept if each of these columns holds one of the values listed for it.
Where = dict[str, Annotated[list[str], BeforeValidator(_as_texts), Field(min_length=1)]]


class Columns(Settings):
    """Where a file keeps each field, when it is not under a usual name. Dots reach into nested objects.

    An empty name says that the file has no such column, whatever its columns are called.
    """

    id: str | None = None
    question: str | None = None
    answer: str | None = None
    solution: str | None = None
    context: str | None = None  # text that goes before the question
    choices: str | None = None  # a list of options, lettered after the question


class BenchmarkSettings(Settings):
    source: Location  # a file, an s3:// URI or a hub id
    columns: Columns = Columns()
    where: Where = Field(default_factory=dict)
    rule: str | None = None  # by default `choice` for rows with options, else `math`
    prompt: Annotated[str, Field(pattern=r"\{question\}")] | None = None  # by default the rule's
    skip_broken: bool = False

    @field_validator("rule")
    @classmethod
    def _known_rule(cls, rule: str | None) -> str | None:
        if rule is not None and rule not in RULES:
            raise ValueError(f"Unknown grading rule {rule!r}. Choose one of: {', '.join(RULES)}.")
        return rule


class DataSettings(Settings):
    train: Location = "word-problems"  # a file, an s3:// URI, a hub id, a catalogue name, or the bundled generator
    columns: Columns = Columns()
    where: Where = Field(default_factory=dict)  # selects rows of `train`
    skip_broken: bool = False  # report a row that gives no problem and go on, instead of stopping
    test: list[Location] = Field(default_factory=list)  # benchmarks, suites or files; empty holds out part of `train`
    train_size: PositiveInt | None = None  # use at most this many training problems
    per_round: PositiveInt | None = None  # problems sampled in each round; by default all
    validation_size: PositiveInt = 500  # at most a fifth of the problems
    held_out_size: PositiveInt = 500  # at most a fifth of the problems
    test_limit: PositiveInt | None = None  # problems taken from each test set
    benchmarks_dir: Location | None = None  # a folder or s3:// prefix used instead of the hub; or CASPO_BENCHMARKS
    benchmarks: dict[Annotated[str, Field(pattern=r"^\w[\w.-]*$")], BenchmarkSettings] = Field(default_factory=dict)
