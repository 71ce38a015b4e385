"""Asks a user's checker, and tells a response that makes it hang from a checker that always does."""

import logging
import threading
import weakref
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from caspo.core.errors import CaspoError
from caspo.core.records import Problem
from caspo.core.thinking import thinking_and_reply
from caspo.grading.checker_process import CheckerProcess, NoVerdictError
from caspo.recipe.data import DataSettings

log = logging.getLogger(__name__)

PATIENCE = 3  # problems in a row on which even the row's own answer gets no verdict
REMEMBERED = 1024  # verdicts, since a stage may grade one response several times
_one_at_a_time = threading.Lock()
_checkers: dict[tuple[int, str], "Checker"] = {}  # by the identity of the settings, and the key that names it


class Checker:
    def __init__(self, process: CheckerProcess, seconds: float) -> None:
        self.process, self.seconds = process, seconds
        self._verdicts: OrderedDict[str, bool] = OrderedDict()
        self._silent_on: list[str] = []  # the ids of those problems, since the last verdict

    def accepts(self, problem: Problem, response: str) -> bool:
        """It is asked about each of the problem's accepted answers in turn."""
        cases = (replace(problem, answer=answer, other_answers=[]) for answer in problem.answers)
        return any(self._verdict(case, response) for case in cases)

    def _verdict(self, problem: Problem, response: str) -> bool:
        key = repr((problem, response))
        if key not in self._verdicts:
            self._verdicts[key] = self._ask(problem, response)
            if len(self._verdicts) > REMEMBERED:
                self._verdicts.popitem(last=False)
        return self._verdicts[key]

    def _ask(self, problem: Problem, response: str) -> bool:
        try:
            verdict = self.process.ask(problem, response, self.seconds)
        except NoVerdictError as cause:
            log.warning("The checker %s on problem %s, so this is wrong: %.100r", cause, problem.id, response)
            if problem.id not in self._silent_on:
                self.answers_its_own(problem)
            return False
        self._silent_on.clear()
        return verdict

    def answers_its_own(self, problem: Problem, patience: int = PATIENCE) -> bool:
        """Whether it reaches any verdict on a response that no model wrote: the row's solution or answer."""
        try:
            self.process.ask(problem, thinking_and_reply(problem.solution or "")[1] or problem.answer, self.seconds)
        except NoVerdictError as cause:
            self._silent_on.append(problem.id)
            if len(self._silent_on) < patience:
                return False
            ids, self._silent_on = ", ".join(self._silent_on), []
            raise CaspoError(
                f"The checker {self.process.reference} {cause} even on the problems' own answers ({ids}). "
                "Mend it, or if it is only slow, raise data.checker_seconds."
            ) from None
        self._silent_on.clear()
        return True


def _checker_of(problem: Problem, data: DataSettings) -> Checker:
    """It lasts as long as the recipe does, so a notebook's next run imports the checker and its files anew."""
    if problem.checker not in data.checkers:
        raise CaspoError(f"Problem {problem.id} needs its checker. Set {problem.checker} to FILE.py:NAME.")
    if (key := (id(data), problem.checker)) not in _checkers:
        process = CheckerProcess(data.checkers[problem.checker], data.checker_sources[problem.checker])
        _checkers[key] = Checker(process, data.checker_seconds)
        weakref.finalize(data, lambda: _checkers.pop(key).process.stop())
    return _checkers[key]


def accepted(problem: Problem, response: str, data: DataSettings) -> bool:
    with _one_at_a_time:
        return _checker_of(problem, data).accepts(problem, response)


def try_checker(problems: Iterable[Problem], data: DataSettings) -> None:
    """Finds a checker that cannot be imported, raises or always hangs, before any model is loaded."""
    first = list(islice((problem for problem in problems if problem.checker), PATIENCE))
    with _one_at_a_time:
        for problem in first:
            if _checker_of(problem, data).answers_its_own(problem, len(first)):
                return
