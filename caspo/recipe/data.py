"""Settings for problems and benchmarks."""

from pydantic import Field, PositiveInt

from caspo.recipe.base import Settings


class Columns(Settings):
    """Where a file keeps each field, when it is not under a usual name. Dots reach into nested objects."""

    id: str | None = None
    question: str | None = None
    answer: str | None = None
    solution: str | None = None


class DataSettings(Settings):
    train: str = "word-problems"  # a file, an s3:// URI, a hub id, or the bundled generator
    columns: Columns = Columns()
    test: list[str] = Field(default_factory=list)  # benchmarks, suites or files; empty holds out part of `train`
    train_size: PositiveInt | None = None  # use at most this many training problems
    per_round: PositiveInt | None = None  # problems sampled in each round; by default all
    validation_size: PositiveInt = 500  # at most a fifth of the problems
    held_out_size: PositiveInt = 500  # at most a fifth of the problems
    test_limit: PositiveInt | None = None  # problems taken from each test set
