import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from caspo.core.errors import CaspoError
from caspo.core.records import Problem, Turn
from caspo.data.sameness import Questions
from caspo.data.sources import load_problems
from caspo.data.splits import split_problems
from caspo.grading import rule_named
from caspo.grading.problems import is_correct
from caspo.grading.worked_solutions import worked_solution
from caspo.recipe.data import DataSettings

TURNS = [("system", "Be brief."), ("user", "Take 6."), ("assistant", " Done. "), ("user", "Double it.")]
CHAT = [{"role": role, "content": text} for role, text in TURNS]
SPEAKERS = {"system": "system", "user": "human", "assistant": "gpt"}
SHAREGPT = [{"from": SPEAKERS[role], "value": text} for role, text in TURNS]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(*rows, file="rows.jsonl", **data):
    Path(file).write_text("\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows))
    return load_problems(file, DataSettings(**data))


@pytest.mark.parametrize("file", ["rows.jsonl", "rows.json"])
@pytest.mark.parametrize(
    "row",
    [
        {"messages": CHAT, "answer": 12},
        {"conversations": SHAREGPT, "answer": 12},
        {"conversations": SHAREGPT[1:], "system": "Be brief.", "answer": 12},
        {"prompt": CHAT, "reward_model": {"ground_truth": "12"}},
        {"question": "Double it.", "messages": CHAT, "answer": 12},
        {"messages": json.dumps(CHAT), "answer": 12},
        {"messages": repr(CHAT), "answer": 12},
        {"messages": [turn | {"content": [{"type": "text", "text": turn["content"]}]} for turn in CHAT], "answer": 12},
        {"messages": [*CHAT, {"role": "assistant", "content": "It is \\boxed{12}."}]},
    ],
)
def test_a_chat_is_kept_whole(row, file):
    (problem,) = read(row, file=file)
    assert (problem.messages, problem.answer) == (CHAT, "12")


@pytest.mark.parametrize(
    ("chat", "cause"),
    [
        (CHAT[:1], "does not end with the user's question"),
        ([{"role": "tool", "content": "4"}, *CHAT], "turn 1 of 'messages' is from 'tool'"),
        ([{"role": "assistant", "tool_calls": [{"name": "add"}]}, CHAT[-1]], "calls a tool"),
        ([{"role": "user", "content": [{"type": "image", "url": "a.png"}]}], "not text"),
        ([{"role": "user", "content": None}], "is empty"),
        (json.dumps(CHAT)[:-9], "is not a chat"),
    ],
)
def test_a_chat_that_cannot_be_kept_whole_is_refused(chat, cause):
    with pytest.raises(CaspoError, match=f"line 1: .*{cause}"):
        read({"messages": chat, "answer": "1"})


def test_what_caspo_problems_prints_reads_back_the_same(caspo):
    problems = read({"messages": CHAT, "answer": ["12", "twelve"]}, {"messages": CHAT[-1:], "answer": "2"})
    lines = caspo("problems", "rows.jsonl")[1].splitlines()
    assert [json.loads(line).get("messages") for line in lines] == [CHAT, None]
    assert read(*lines) == problems


def test_any_listed_answer_is_accepted_and_a_solution_may_end_in_any():
    (problem,) = read({"question": "Name an odd divisor of 6.", "answer": [1, 3], "solution": "Take \\boxed{3}."})
    responses = ["\\boxed{1}", "\\boxed{3.0}", "\\boxed{2}", "\\boxed{1, 3}"]
    assert [is_correct(problem, each, DataSettings()) for each in responses] == [True, True, False, False]


def test_questions_differ_by_their_earlier_turns_and_by_a_system_turn_that_changes_the_answer():
    def asked(answer, *turns):
        return Problem(f"{answer}{turns}", "Double it.", answer, earlier_turns=[Turn(*turn) for turn in turns])

    six, tested = asked("12", ("system", "It is 6.")), Questions([asked("12", ("system", "It is 6."))])
    assert asked("12") in tested and asked("12", ("system", "It is six.")) in tested
    others = [asked("14", ("system", "It is 7.")), asked("12", ("user", "Take 6."), ("assistant", "Done."))]
    assert not any(each in tested for each in others)
    assert len(split_problems([six, *others, replace(six, id="again")], [], DataSettings(), 0).dropped) == 1


@pytest.mark.parametrize(
    "row",
    [
        {"options": {"C": "oak", "A": "elm", "B": "ash", "D": None}, "answer": "b"},
        {"choices": {"text": ["elm", "ash", "oak"], "label": ["1", "2", "3"]}, "answerKey": "2"},
        {"choices": [{"label": "ABC"[n], "text": text} for n, text in enumerate(["elm", "ash", "oak"])], "answer": "B"},
        {"choices": '["elm", "ash", "oak"]', "answer": "ash"},
        {"A": "elm", "B": "ash", "C": "oak", "D": "", "answer": "ash"},
        {"a": "elm", "b": "ash", "c": "oak", "answer": "B"},
        {"Option A": "elm", "Option B": "ash", "Option C": "oak", "answer": "B"},
        {"choice1": "elm", "choice2": "ash", "choice3": "oak", "answer": 2},
    ],
)
def test_options_in_any_layout_are_lettered(row):
    (problem,) = read({"question": "Which?"} | row)
    assert (problem.question, problem.answer, problem.rule) == ("Which?\n\nA. elm\nB. ash\nC. oak", "B", "choice")


def test_columns_that_hold_a_problems_numbers_are_no_options():
    assert read({"question": "1 + 2 * 3?", "a": 1, "b": 2, "c": 3, "answer": 7})[0].question == "1 + 2 * 3?"


@pytest.mark.parametrize(
    ("options", "answers", "first", "letters"),
    [
        ("x y z", [1, 0], None, "BA"),
        ("x y z", [1, 3], None, "AC"),
        ("2 1 9", [2, 9], None, "AC"),
        ("2 1 9", [2, 0], None, "CA"),
        ("x y z", [1, 2], 0, "BC"),
        ("x y z", [1, 2], 1, "AB"),
        ("x y z", [1, 2], None, None),
        ("x y z", [0, 3], None, None),
    ],
)
def test_a_position_is_read_as_the_whole_file_counts_and_is_never_guessed(options, answers, first, letters):
    rows = [{"question": "Which?", "choices": options.split(), "answer": answer} for answer in answers]
    if letters:
        assert "".join(problem.answer for problem in read(*rows, first_option=first)) == letters
    else:
        with pytest.raises(CaspoError, match=r"data\.first_option"):
            read(*rows)


@pytest.mark.parametrize("answer", ["#### 4", "\\boxed{}", "if x:\n\tau = 1\nneq(x)", "2-Jan", "#REF!", "text{a}"])
def test_exact_text_is_not_vetted_as_mathematics(answer, caplog):
    (problem,) = read({"question": "Total", "answer": answer}, rule="exact")
    assert (problem.answer, problem.solution, caplog.text) == (answer, None, "")
    assert rule_named("exact").grade(answer, worked_solution(problem, "\n"))


def test_a_list_is_one_json_answer_unless_its_column_says_answers():
    rows = [{"question": "q", "answer": [1, {"a": 2}]}, {"question": "q", "answers": [{"a": 1}, [2]]}]
    assert [each.answers for each in read(*rows, rule="json")] == [['[1, {"a": 2}]'], ['{"a": 1}', "[2]"]]
    with pytest.raises(CaspoError, match="is not JSON"):
        read({"question": "q", "answer": '{"a": '}, rule="json")
    with pytest.raises(CaspoError, match="the solution ends in"):
        read({"question": "q", "answer": {"a": 1}, "solution": 'So {"a": 2}'}, rule="json")


@pytest.mark.parametrize(
    ("rule", "gold", "response", "right"),
    [
        ("exact", "New York", " New  York\n", True),
        ("exact", "New York", "Not Albany. <answer>New York</answer>", True),
        ("exact", "New York", "Hm.\n**Answer:** New York", True),
        ("exact", "ls -a", "<think>ls</think>Run:\n```sh\nls -a\n```", True),
        ("exact", "```sh\nls\n```", "<answer>ls</answer>", True),
        ("exact", "Run ```ls```", "<answer>Run ```ls```</answer>", True),
        ("exact", "New York", "new york", False),
        ("exact", "New York", "Albany or New York", False),
        ("exact", "New York", "<think>New York", False),
        ("exact", "025", "\\boxed{25}", False),
        ("json", '{"a": 1, "b": [true]}', 'See [note]: {"b": [true], "a": 1.0}.', True),
        ("json", '"x"', '```json\n"x"\n```', True),
        ("json", '{"a": 1}', '{"a": true}', False),
        ("json", '{"a": 1}', '{"a": "1"}', False),
        ("json", '{"a": 1}', '{"a": 2, "a": 1}', False),
        ("json", '{"a": 1}', '[{"a": 1}, {"a": 2', False),
        ("json", '{"a": 1}', '{"a": 1}, no: {"a": 2,}', False),
        ("json", "[1, 2]", "[2, 1]", False),
        ("json", "[12345678901234567890.1]", "[12345678901234567890.2]", False),
    ],
)
def test_the_exact_and_json_rules(rule, gold, response, right):
    assert rule_named(rule).grade(gold, response) is right


def test_json_is_accepted_however_it_is_laid_out():
    rng = random.Random(0)

    def value(depth):
        if not depth:
            return rng.choice([None, True, 0, -1.5, "é", "]", '"{', "Answer: x"])
        items = [value(rng.randrange(depth)) for _ in range(rng.randrange(4))]
        return rng.choice([items, dict(zip("cab", items, strict=False))])

    for gold in (value(3) for _ in range(300)):
        text = json.dumps(gold, indent=rng.choice([None, 2]), sort_keys=True, ensure_ascii=False)
        for form in ("{}", "Here:\n```json\n{}\n```\nDone.", "It is {}."):
            assert rule_named("json").grade(json.dumps(gold), form.format(text))
            assert not rule_named("json").grade(json.dumps([gold]), form.format(text))
