"""Turns a judge's reply into a step that is fit to train on, or says why it is not."""

import re
from dataclasses import replace
from itertools import dropwhile

from caspo.core.records import Problem, Solution, Span
from caspo.core.thinking import after_thinking, is_thinking, untagged
from caspo.critics.verdicts import without_thinking
from caspo.critics.written import Slot, written_step
from caspo.grading import last_boxed, rule_named
from caspo.grading.arithmetic import numbers
from caspo.grading.problems import has_false_calculation, is_boxed
from caspo.inference.policy import Solver, has_ended
from caspo.method.steps import split
from caspo.models.codec import Codec
from caspo.recipe.schema import StepSettings

_UP_TO_A_COLON = r"\b[^:.\n=]{0,80}:(?!\d)[*_]*"
# Whatever comes before one of these is preamble, however long. The first kind is the surer sign.
_INTRODUCTIONS = [
    re.compile(
        r"\b(?:(?:correct|revised|right|fixed|proper|replacement|rewritten) (?:\w+ )?(?:step|version|calculation)"
        rf"|should have (?:been|written)|correct(?:ion|ed)){_UP_TO_A_COLON}"
        r"|^[#*_ ]*(?:correct(?:ed)? step|correction)[\d*_ ]*$",
        re.I | re.M,
    ),
    re.compile(rf"\b(?:step should (?:be|read)|here(?: is|['’]s)(?! why| how)){_UP_TO_A_COLON}", re.I),
]
_COURTESY = re.compile(r"\A(?:(?:sure(?: thing)?|certainly|of course|absolutely|ok(?:ay)?|alright)[,.!:]\s*)+", re.I)
# Words about the review, which someone solving the problem would not write.
_REVIEWERS_WORD = re.compile(
    r"\b(?:reference|ground truth|student|the user|verdict|(?:new|earlier|original) step|mistake|error|wrong"
    r"|incorrect|correct(?:ed|ion)|apolog|sorry|let me know|hope th|feel free)",
    re.I,
)
_WRAPPED = re.compile(r"```\w*\n(.*?)\n```|\A[\"“]([^\"“”]*)[\"”]", re.S)
_SENTENCE = re.compile(r".+?(?:(?<!\d)[.!?]+(?=\s)|(?<=\d)\.(?=\s+[A-Z])|\n|\Z)\s*", re.S)
_MATHEMATICS = re.compile(r"[\d=\\$`]")  # or code


def _topic_words(text: str) -> set[str]:
    """Shorter words, such as "the" and "with", are in any sentence."""
    return set(re.findall(r"\w{5,}", text.lower()))


def _is_about_the_review(text: str, question: str) -> bool:
    """The question may itself be about students, or a reference angle."""
    return any(found[0].lower() not in question.lower() for found in _REVIEWERS_WORD.finditer(text))


def _unwrapped(reply: str, replaced: str) -> str:
    """The reply without its thinking, its introduction, and any quotation marks or fence around the step."""
    text = without_thinking(reply)
    if introduction := next((found for pattern in _INTRODUCTIONS if (found := pattern.search(text))), None):
        text = text[introduction.end() :]
    text = re.sub(r"^> ?", "", _COURTESY.sub("", text.strip()), flags=re.M)
    wrapped = _WRAPPED.match(text)
    return (wrapped[1] or wrapped[2] or "") if wrapped and "```" not in replaced else text


def _first_step(text: str, codec: Codec, settings: StepSettings) -> str:
    pieces = codec.pieces(codec.encode(text))
    whole_steps = split(pieces, settings.model_copy(update={"max_tokens": len(pieces) + 1}))
    return "".join(pieces[next(iter(whole_steps), slice(0, 0))])


def _as_written(reply: str, replaced: str, codec: Codec, settings: StepSettings) -> str:
    """Code has no sentences by which to tell talk from work. It is indented as the step that it replaces is."""
    text = _first_step(_unwrapped(reply, replaced).strip(), codec, settings).strip()
    return text and replaced[: len(replaced) - len(replaced.lstrip(" \t"))] + text


def cleaned(reply: str, question: str, earlier: str, replaced: str, codec: Codec, settings: StepSettings) -> str:
    """The first step in a reply that was to follow the `earlier` steps, without the talk before and after it."""
    topic = _topic_words(question + " " + earlier + " " + replaced)

    def is_talk(sentence: str) -> bool:
        on_topic = _MATHEMATICS.search(sentence) or _topic_words(sentence) & topic
        return not on_topic or _is_about_the_review(sentence, question)

    done = {line.strip() for line in earlier.splitlines() if re.search(r"\w", line)}
    lines = dropwhile(lambda line: line.strip() in {*done, ""}, _unwrapped(reply, replaced).splitlines(keepends=True))
    sentences = _SENTENCE.findall("".join(lines))
    # Talk that holds numbers discusses the error, and nothing shows where that discussion ends. So it stays in.
    text = "".join(dropwhile(lambda sentence: is_talk(sentence) and not _MATHEMATICS.search(sentence), sentences))
    # "We multiply:" corrects nothing without the line that it leads to.
    text = re.sub(r":\s*\n\s*", ": " if settings.delimiter == "line" else ":\n", text)
    sentences = _SENTENCE.findall(_first_step(text, codec, settings))
    while sentences and is_talk(sentences[-1]):
        sentences.pop()
    return "".join(sentences).strip()


def correction_in(
    reply: str, problem: Problem, solution: Solution, index: int, codec: Codec, settings: StepSettings
) -> Span | str:
    """The reply's replacement for the step at `index`, or the reason why it has none that could be used."""
    slot = Slot.of(solution, index, codec)
    earlier, replaced = untagged(slot.earlier), untagged(slot.replaced)
    asked = " ".join(turn["content"] for turn in problem.messages)
    if is_boxed(problem):
        text = cleaned(reply, asked, earlier, replaced, codec, settings)
    else:
        text = _as_written(reply, replaced, codec, settings)
        asked += earlier + replaced  # a program may well speak of an `error`
    if not text:
        return "it holds no step"
    if len(codec.encode(text)) >= settings.max_tokens:
        return "it is longer than steps.max_tokens"
    if _is_about_the_review(text, asked):
        return "it speaks of the review"
    if text.split() == replaced.split():
        return "it repeats the wrong step"
    if not is_boxed(problem):  # only its place shows that a step is the last, and `finished` grades the outcome
        return written_step(text, has_ended(codec, solution.steps[index].token_ids), codec, settings, slot)
    if has_false_calculation(problem, text):
        return "it has a false calculation"
    last = last_boxed(text) is not None
    if last and not any(rule_named(problem.rule).grade(gold, text, problem.question) for gold in problem.answers):
        return "it boxes a wrong answer"
    # The judge has seen the answer. Copied in with no working, it would pass any check and teach the policy to guess.
    if numbers(text) in map(numbers, problem.answers) and not numbers(text) <= numbers(asked + " " + earlier):
        return "it gives the answer with no working"
    # A box in the thinking is a draft, from which the policy goes on to its reply.
    return written_step(text, last and not is_thinking(slot.earlier + slot.replaced), codec, settings, slot)


async def finished(solver: Solver, solution: Solution, index: int, correction: Span) -> Span | str:
    """The correction with the policy's greedy way on from it as its tail, or the reason why that fails."""
    begun = solution.prefix_ids(index)[len(solution.prompt_ids) :] + correction.token_ids
    tail = [] if has_ended(solver.codec, begun) else (await solver.sample(begun)).trace.token_ids
    if not solver.is_right(begun + tail):
        return "the policy did not reach the right answer from it"
    if has_false_calculation(solver.problem, after_thinking(solver.codec.decode(tail))):
        return "the policy went on from it with a false calculation"
    return replace(correction, tail_ids=tail)
