"""The records that stages exchange. Token ids are the truth; text is only their rendering."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

Messages = list[dict[str, str]]  # chat turns, each with a role and its content
Label = Literal["correct", "wrong", "unknown"]
# end: an end token, which is the last id. stop: a stop string. length: out of tokens or context.
# overlong: the prompt alone fills the context, so nothing was generated.
Finish = Literal["end", "stop", "length", "overlong"]
Status = Literal["finished", "truncated", "looping", "pruned", "merged", "abandoned"]


@dataclass(frozen=True)
class Turn:
    role: str  # system, user or assistant
    content: str


@dataclass(frozen=True)
class Problem:
    id: str
    question: str
    answer: str
    solution: str | None = None
    rule: str = "math"  # the scoring rule, by name. It is never a reference to code, as problems are stored.
    prompt: str | None = None  # a template with {question} that replaces the recipe's
    other_answers: list[str] = field(default_factory=list, hash=False)  # accepted as well
    earlier_turns: list[Turn] = field(default_factory=list, hash=False)  # of its chat, before the question
    checker: str | None = None  # the setting that names its checker, such as data.rule
    row_json: str = "{}"

    @property
    def answers(self) -> list[str]:
        return [self.answer, *self.other_answers]

    @property
    def row(self) -> dict[str, Any]:
        """The row that it was read from. Only a problem with a checker keeps it."""
        return dict(json.loads(self.row_json))

    @property
    def system(self) -> str:
        """Its own system turn, if it has one."""
        return next((turn.content for turn in self.earlier_turns if turn.role == "system"), "")

    @property
    def messages(self) -> Messages:
        """Its chat as the row has it, with no prompt around the question."""
        turns = [*self.earlier_turns, Turn("user", self.question)]
        return [{"role": turn.role, "content": turn.content} for turn in turns]


@dataclass(frozen=True)
class Trace:
    """Tokens, each with what the model's raw distribution looked like at its position."""

    token_ids: list[int] = field(default_factory=list)
    entropies: list[float] = field(default_factory=list)  # nats, whole vocabulary
    logprobs: list[float] = field(default_factory=list)
    runner_ups: list[int] = field(default_factory=list)  # the likeliest token other than the one taken
    runner_up_logprobs: list[float] = field(default_factory=list)
    # The logits times the model's probe, so empty if it has none. Numbers; or, while a probe is fitted, vectors.
    scores: list[Any] = field(default_factory=list)

    def __post_init__(self) -> None:
        if any(len(column) != len(self) for name, column in vars(self).items() if column or name != "scores"):
            raise ValueError("a trace needs one value of each kind for each token")

    def __len__(self) -> int:
        return len(self.token_ids)

    def __getitem__(self, span: slice) -> "Trace":
        return Trace(**{name: column[span] for name, column in vars(self).items()})

    def __add__(self, other: "Trace") -> "Trace":
        return Trace(**{name: column + getattr(other, name) for name, column in vars(self).items()})

    def extend(self, more: "Trace") -> None:
        """In place, for a long trace that grows in many small parts."""
        for name, column in vars(self).items():
            column += getattr(more, name)

    def fork(self, position: int) -> "Trace":
        """The trace up to `position`, with the runner-up taken there instead."""
        at = self[position : position + 1]
        swapped = Trace(at.runner_ups, at.entropies, at.runner_up_logprobs, at.token_ids, at.logprobs, at.scores)
        return self[:position] + swapped


@dataclass(frozen=True)
class Span:
    """A run of tokens that was not part of the sampled solution: an alternative step, or a correction."""

    text: str
    token_ids: list[int]
    tail_ids: list[int] = field(default_factory=list)  # what follows it to the end of a right solution, if known


@dataclass(frozen=True)
class Step:
    text: str
    token_ids: list[int]
    entropy: float  # mean over its tokens
    confidence: float
    alternative: Span | None = None
    label: Label | None = None  # None: not reviewed, as after the first wrong step
    alternative_label: Label | None = None
    correction: Span | None = None


def text_of(steps: Iterable[Step]) -> str:
    return "".join(step.text for step in steps)


@dataclass(frozen=True)
class Solution:
    problem_id: str
    sample: int
    prompt_ids: list[int]
    steps: list[Step]
    finish: Finish
    answer: str | None = None
    correct: bool = False

    @property
    def text(self) -> str:
        return text_of(self.steps)

    def prefix_ids(self, steps: int) -> list[int]:
        """The prompt and the first `steps` steps."""
        return self.prompt_ids + [token for step in self.steps[:steps] for token in step.token_ids]


@dataclass(frozen=True)
class Pair:
    problem_id: str
    kind: Literal["wrong", "unsure"]
    prefix_ids: list[int]
    chosen_ids: list[int]
    rejected_ids: list[int]
    prompt_length: int  # how many of prefix_ids are the prompt
    prefix_text: str  # the steps before the pair, without the prompt
    chosen_text: str
    rejected_text: str
    tail_ids: list[int] = field(default_factory=list)  # follows the chosen step, for the likelihood term alone


@dataclass(frozen=True)
class Branch:
    """One path that a strategy explored. A CaT branch shares its steps before `fork_step` with its parent."""

    steps: list[Step]
    status: Status
    answer: str | None
    confidence: float
    weight: float  # its say in the vote
    parent: int | None = None
    fork_step: int = 0


@dataclass(frozen=True)
class Attempt:
    """What a strategy made of one problem."""

    problem_id: str
    answer: str | None
    confidence: float
    generated_tokens: int  # every token decoded, on pruned paths too
    branches: list[Branch]
    best: int  # the branch that stands for the answer
    score: float = 0.0  # 1 if right and 0 if wrong; for avg@K, the share of right samples
    branches_correct: list[bool] = field(default_factory=list)
    abstained: bool | None = None  # None if no bound on the error was asked for, or none could be set

    @property
    def steps(self) -> list[Step]:
        return self.branches[self.best].steps
