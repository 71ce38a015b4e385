"""Scores given solutions with a model, and has a critic label their steps."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any

from caspo.annotation.entries import Entry
from caspo.core.errors import CaspoError
from caspo.core.progress import progress
from caspo.core.records import Branch, Problem, Solution, Step
from caspo.core.running import run_coroutine
from caspo.core.thinking import TAG
from caspo.critics.critic import critic_of, reviews_by
from caspo.critics.desk import Desk
from caspo.critics.judge_record import JudgeReply
from caspo.data.sameness import question_key
from caspo.evaluation.results import attempt_all
from caspo.grading import rule_named
from caspo.grading.problems import is_correct
from caspo.inference.policy import open_policy
from caspo.method.confidence import measure_steps
from caspo.method.steps import split
from caspo.models.codec import Codec
from caspo.models.folders import model_folder
from caspo.models.prompting import prompt_of
from caspo.recipe.schema import Recipe, StepSettings
from caspo.stages.checks import check_critic

ProblemKey = tuple[str, ...]


def key_of(problem: Problem) -> ProblemKey:
    """Equal for rows that solve the same problem, whatever their ids."""
    return question_key(problem), problem.system, *problem.answers


@dataclass(frozen=True)
class Annotated:
    entry: Entry
    solution: Solution
    error: str | None = None  # why it has no steps
    critic: str | None = None  # the kind that reviewed it
    replies: list[JudgeReply] | None = None  # None if its critic keeps none

    def _step_row(self, index: int, step: Step) -> dict[str, Any]:
        row = {name: getattr(step, name) for name in ("text", "token_ids", "entropy", "confidence")}
        if self.critic:
            row |= {"label": step.label, "correction": step.correction.text if step.correction else None}
        if self.replies is not None:
            names = ("about", "text", "verdict", "probability", "note")
            replies = (reply for reply in self.replies if reply.step == index)
            row["replies"] = [{name: getattr(reply, name) for name in names} for reply in replies]
        return row

    def as_row(self) -> dict[str, Any]:
        solution = self.solution
        return {
            "id": self.entry.problem.id,
            "prompt_ids": solution.prompt_ids,
            "steps": [self._step_row(index, step) for index, step in enumerate(solution.steps)],
            "answer": solution.answer,
            "correct": solution.correct if self.entry.can_be_graded else None,
            "error": self.error,
        }


def tokenize(work: list[str] | str, codec: Codec, settings: StepSettings) -> tuple[list[int], list[slice]]:
    """The ids of the whole solution, and each step's slice of them."""
    if isinstance(work, str):
        ids = codec.encode_turn(work)
        return ids, split(codec.pieces(ids), settings)
    texts = [
        step if step[-1].isspace() or after[0].isspace() else step + settings.separator
        for step, after in pairwise([*work, " "])
    ]
    text = "".join(texts)
    ids, offsets = codec.tokens_of_turn(text)
    # A token across a boundary, such as " The", goes to the step that has its first visible character.
    starts = [end - len(text[start:end].lstrip() or text[start:end]) for start, end in offsets]
    cuts = [bisect_left(starts, end) for end in accumulate(map(len, texts[:-1]), initial=0)]
    return ids, [slice(*cut) for cut in pairwise([*cuts, len(starts)])]


def _after_the_prompt(work: list[str] | str, opened: str) -> tuple[list[str] | str, str]:
    """The solution less any tag that its prompt has `opened` already, and that tag if the solution has thinking."""
    first, *others = [work] if isinstance(work, str) else work
    if not opened or not TAG.search("".join(work)):
        return work, ""
    if first.lstrip().startswith(opened.strip()):
        first = first.lstrip().removeprefix(opened.strip()).lstrip() or first
    return first if isinstance(work, str) else [first, *others], opened


def _scored(entries: list[Entry], recipe: Recipe, codec: Codec) -> Iterator[Annotated]:
    from caspo.engines.embedded import EmbeddedEngine

    # A server would be for the critic's rollouts: only the embedded engine scores tokens that it did not write.
    engine = EmbeddedEngine(codec, recipe.engine.on_one_device())
    try:
        with progress("annotate", len(entries)) as advance:
            for number, entry in enumerate(entries):
                problem, rule = entry.problem, rule_named(entry.problem.rule)
                prompt_ids = prompt_of(codec, recipe, problem)
                work, opened = _after_the_prompt(entry.work, codec.opened_by(prompt_ids))
                ids, spans = tokenize(work, codec, recipe.steps)
                pieces = codec.pieces(ids, opened=opened)
                answer = rule.extract("".join(pieces))
                right = entry.can_be_graded and is_correct(problem, "".join(pieces), recipe.data)
                steps, error = [], None
                if (length := len(prompt_ids) + len(ids)) > engine.context_length:
                    error = f"overlong: it has {length} tokens and the context holds {engine.context_length}"
                elif empty := [index for index, span in enumerate(spans) if span.start == span.stop]:
                    raise CaspoError(f"{entry.where}: step {empty[0]} has no token of its own. Join it to another.")
                else:
                    steps = measure_steps(engine.score(prompt_ids, ids), pieces, spans, recipe.confidence)
                advance()
                yield Annotated(entry, Solution(problem.id, number, prompt_ids, steps, "end", answer, right), error)
    finally:
        engine.close()


def _ended(solution: Solution, codec: Codec) -> Solution:
    """Critics take solutions as a model writes them, up to its end token."""
    *steps, last = solution.steps
    return replace(solution, steps=[*steps, replace(last, token_ids=[*last.token_ids, codec.end_id])])


async def _reviewed(scored: list[Annotated], recipe: Recipe, codec: Codec) -> list[Annotated]:
    groups: dict[tuple[ProblemKey, str | None, tuple[int, ...]], list[Annotated]] = {}
    for each in scored:
        if not each.error:
            problem = each.entry.problem
            groups.setdefault((key_of(problem), problem.solution, tuple(each.solution.prompt_ids)), []).append(each)
    asked = [(group[0].entry.problem, [_ended(each.solution, codec) for each in group]) for group in groups.values()]
    critic = critic_of(recipe)
    async with Desk(recipe.model, recipe, 1) as desk:
        reviews = await reviews_by(critic, desk, asked, recipe.critic.kind)
    replies: dict[int, list[JudgeReply]] = {}
    for reply in reviews.replies:
        replies.setdefault(reply.sample, []).append(reply)
    results = list(scored)
    for review in reviews.solutions:
        each = scored[review.sample]  # a row's number is its sample's
        steps = [*review.steps[:-1], replace(review.steps[-1], token_ids=each.solution.steps[-1].token_ids)]
        results[review.sample] = replace(
            each,
            solution=replace(review, steps=steps),
            critic=recipe.critic.kind,
            replies=replies.get(review.sample, []) if critic.keeps_replies else None,
        )
    return results


def annotate_entries(entries: list[Entry], recipe: Recipe, with_critic: bool) -> Iterable[Annotated]:
    """One for each entry, in order. The model is freed before a critic's is loaded."""
    if with_critic:
        check_critic(recipe)
    codec = Codec(model_folder(recipe.model))
    scored = _scored(entries, recipe, codec)
    return run_coroutine(_reviewed(list(scored), recipe, codec)) if with_critic else scored


def sample_answers(entries: list[Entry], recipe: Recipe, count: int) -> dict[ProblemKey, list[Branch]]:
    """The model's own solutions of each problem."""
    problems, strategy = {key_of(entry.problem): entry.problem for entry in entries}, f"avg@{count}"

    async def sample() -> dict[ProblemKey, list[Branch]]:
        async with open_policy(recipe.model, recipe) as policy:
            attempts = await attempt_all(policy, list(problems.values()), [strategy], "samples")
        return {key: attempt.branches for key, attempt in zip(problems, attempts[strategy], strict=True)}

    return run_coroutine(sample()) if count else {}
