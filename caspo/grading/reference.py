"""Checks steps without a model: their arithmetic exactly, and against a worked solution. It accuses only on proof."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from caspo.core.records import Label, Problem
from caspo.grading import last_boxed, rule_named
from caspo.grading.arithmetic import Calculation, calculations, numbers
from caspo.grading.worked_solutions import CALCULATOR_NOTE, annotated_lines

Terms = Counter[Fraction]  # a sum of the problem's numbers, each with its sign


def _expand(work: Sequence[Calculation]) -> list[Terms | None]:
    """Each calculation as a sum of given numbers, with earlier results spelled out; None if it is not a sum."""
    known: dict[Fraction, Terms | None] = {}
    sums: list[Terms | None] = []
    for calculation in work:
        total: Terms | None = Counter() if calculation.terms else None
        for term in calculation.terms or ():
            parts = known.pop(abs(term)) if abs(term) in known else Counter([abs(term)])
            if total is None or parts is None:
                total = None
            else:
                total += Counter({part if term > 0 else -part: count for part, count in parts.items()})
        known[calculation.stated] = total
        sums.append(total)
    return sums


class Reference:
    """Labels steps given as text."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.rule = problem, rule_named(problem.rule)
        lines = annotated_lines(problem)
        self.lines = [CALCULATOR_NOTE.sub("", line) for line in lines]
        self.work = [list(calculations("\n".join(CALCULATOR_NOTE.findall(line)) or line)) for line in lines]
        self.calculations = [calculation for line in self.work for calculation in line]
        self.results = {calculation.stated for calculation in self.calculations}
        self.given = numbers(problem.question)
        sums = _expand(self.calculations)
        whole = (
            sums[-1]
            if sums and not problem.other_answers and self.rule.same(problem.answer, str(self.calculations[-1].stated))
            else None
        )
        # Where the answer is a signed sum of given numbers, every valid partial result is a part of that sum.
        self.whole = whole if whole and all(abs(term) in self.given for term in whole) else None

    def _is_part_of_the_sum(self, terms: Terms) -> bool:
        negated = Counter({-term: count for term, count in terms.items()})
        return self.whole is not None and (terms <= self.whole or negated <= self.whole)

    def _label_calculation(self, work: list[Calculation], index: int, wrong_answer: set[Fraction]) -> Label:
        calculation, terms = work[index], _expand(work)[index]
        if calculation.false:
            return "wrong"
        if not calculation.exact:
            return "unknown"
        if terms and self._is_part_of_the_sum(terms):
            return "correct"
        if theirs := [each for each in self.calculations if each.stated == calculation.stated]:
            # With other operands, the reference's value may be reached by another route or by coincidence.
            return "correct" if any(set(each.operands) == set(calculation.operands) for each in theirs) else "unknown"
        carried = {calculation.stated}
        for later in work[index + 1 :]:
            carried |= {later.stated} if carried & set(later.operands) else set()
        # A true sum may be an aside. It is an error only if it is no part of the answer and a wrong answer rests on it.
        return "wrong" if self.whole and terms and {abs(number) for number in carried} & wrong_answer else "unknown"

    def labels(self, steps: Sequence[str], ended: bool = True) -> list[Label]:
        """Up to the first wrong step."""
        if not self.rule.boxed:
            return ["unknown"] * len(steps)
        by_step = [list(calculations(step)) for step in steps]
        work = [calculation for step in by_step for calculation in step]
        text = "".join(steps)
        answer = self.rule.extract(text) if ended else None
        right = answer is not None and any(
            self.rule.grade(gold, text, self.problem.question) for gold in self.problem.answers
        )
        wrong_answer = numbers(answer) if answer is not None and not right else set()
        labels: list[Label] = []
        position = 0
        for index, step in enumerate(steps):
            span = range(position, position + len(by_step[index]))
            position = span.stop
            found = [self._label_calculation(work, at, wrong_answer) for at in span]
            if answer is not None and index == len(steps) - 1 and last_boxed(step) is not None:
                # After a step that may hide the error, a wrong answer does not show that this step is at fault.
                found.append("correct" if right else "unknown" if "unknown" in labels else "wrong")
            labels.append("wrong" if "wrong" in found else "correct" if set(found) == {"correct"} else "unknown")
            if labels[-1] == "wrong":
                break
        return labels

    def next_line(self, steps: Sequence[str]) -> int | None:
        """The reference's line that follows these steps, or None if they have left its route."""
        reached = [calculation.stated for step in steps for calculation in calculations(step)]
        if not set(reached) <= self.results:
            return None
        seen = Counter(reached)
        for index, line in enumerate(self.work):
            needed = Counter(calculation.stated for calculation in line)
            if not needed <= seen:
                return index
            seen -= needed
        return len(self.lines) - 1
