"""Attempts as flat rows, each with its problem, for people to read and to analyse."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from caspo.core.records import Attempt, Problem, text_of
from caspo.evaluation.results import is_overlong
from caspo.inference.answering import AnswerStep, answer_steps


@dataclass(frozen=True)
class ScoredAnswer:
    benchmark: str
    strategy: str
    problem_id: str
    question: str
    gold: str
    answer: str | None
    correct: bool  # of this answer
    score: float | None  # whose mean is the accuracy; None if the prompt filled the context, and it does not count
    confidence: float
    abstained: bool
    status: str
    paths: int
    generated_tokens: int
    response: str
    steps: list[AnswerStep]


def scored_answers(
    benchmark: str, strategy: str, problems: Iterable[Problem], attempts: Iterable[Attempt]
) -> Iterator[ScoredAnswer]:
    for problem, attempt in zip(problems, attempts, strict=True):
        overlong = is_overlong(attempt)
        yield ScoredAnswer(
            benchmark=benchmark,
            strategy=strategy,
            problem_id=problem.id,
            question=problem.question,
            gold=problem.answer,
            answer=attempt.answer,
            correct=attempt.branches_correct[attempt.best],
            score=None if overlong else attempt.score,
            confidence=attempt.confidence,
            abstained=bool(attempt.abstained),
            status="overlong" if overlong else attempt.branches[attempt.best].status,
            paths=len(attempt.branches),
            generated_tokens=attempt.generated_tokens,
            response=text_of(attempt.steps),
            steps=answer_steps(attempt.steps),
        )
