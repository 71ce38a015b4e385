"""Settings for problems and benchmarks."""

from functools import cached_property
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt

from caspo.core.plugins import names_code, source_of
from caspo.recipe.base import Location, Settings, optional
from caspo.recipe.builtin import CHECKER, RULES


def _as_texts(values: Any) -> Any:
    """YAML turns `3` and `true` into other types, while cells are compared as text."""
    values = values if isinstance(values, list) else [values]
    return [str(value) if isinstance(value, int | float) else value for value in values]


# A row is kept if each of these columns holds one of the values listed for it.
Where = dict[str, Annotated[list[str], BeforeValidator(_as_texts), Field(min_length=1)]]


def _known_rule(rule: str) -> str:
    if rule not in (*RULES, CHECKER) and not names_code(rule):
        raise ValueError(
            f"Unknown grading rule {rule!r}. Choose one of: {', '.join(RULES)}, "
            "or name your own checker as FILE.py:NAME or MODULE:NAME"
        )
    return rule


RuleName = Annotated[str, AfterValidator(_known_rule)]


def without_code(rule: str) -> str:
    return CHECKER if names_code(rule) else rule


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
    system: str | None = optional(None)  # the row's own system turn


class BenchmarkSettings(Settings):
    source: Location  # a file, an s3:// URI or a hub id
    columns: Columns = Columns()
    where: Where = Field(default_factory=dict)
    rule: RuleName | None = None  # by default data.rule
    prompt: Annotated[str, Field(pattern=r"\{question\}")] | None = None  # by default the rule's
    skip_broken: bool = False


class DataSettings(Settings):
    train: Location = "word-problems"  # a file, an s3:// URI, a hub id, a catalogue name, or the bundled generator
    rule: RuleName | None = optional(None)  # by default `choice` for rows with options, else `math`
    checker_seconds: Annotated[float, Field(gt=0, le=86_400)] = optional(10.0)  # for one response; then it is wrong
    first_option: Annotated[int, Field(ge=0, le=1)] | None = optional(None)  # where answers are options' positions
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

    @property
    def rule_name(self) -> str:
        """The rule that finds and compares this task's answers. It names no code, so a model may carry it."""
        return without_code(self.rule or "math")

    @property
    def checkers(self) -> dict[str, str]:
        """The user's checkers, by the setting that names each."""
        own = {f"data.benchmarks.{name}.rule": benchmark.rule for name, benchmark in self.benchmarks.items()}
        return {key: rule for key, rule in ({"data.rule": self.rule} | own).items() if rule and names_code(rule)}

    @cached_property
    def checker_sources(self) -> dict[str, bytes]:
        """Read once, so that editing a checker does not change a run that is under way."""
        return {key: source_of(reference) for key, reference in self.checkers.items()}
