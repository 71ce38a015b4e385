import json
from dataclasses import replace
from pathlib import Path

import pytest

from caspo.core.errors import CaspoError
from caspo.core.plugins import load_object
from caspo.core.records import Problem, Span
from caspo.critics.critic import critic_of, fingerprint_of
from caspo.recipe.load import build_recipe, load_recipe
from caspo.stages.checks import check_plugins
from tests.loop import sets

SQL_CRITIC = f"{Path(__file__).parents[2]}/examples/sql/critic.py:first_error"
RIGHT, FLAWED, LUCKY = "a\nb\n\\boxed{7}", "a\n99\n\\boxed{9}", "a\n99\n\\boxed{7}"
NO_99 = "def mine(problem, steps):\n    return ['99' not in step for step in steps]"
WITH_OPTIONS = """
from pydantic import BaseModel, Field
from caspo.critics.critic import OwnModel
from caspo.critics.text import TextCritic
from caspo.recipe.engine import EngineSettings

class mine(TextCritic):
    class Options(BaseModel):
        word: str
        longest: int = 3
        gpus: int = Field(0, exclude=True)

    def own_model(self):
        return OwnModel("big", EngineSettings(tensor_parallel=self.options.gpus)) if self.options.gpus else None

    def fingerprint(self):
        return {"version": 2}

    async def label(self, problem, steps, finished):
        return [self.options.word not in step for step in steps]
"""


def labels(solution):
    return [step.label for step in solution.steps]


def recipe_with(kind, *overrides):
    return build_recipe({"model": "m", "critic": {"kind": kind}}, overrides, "test")


def test_a_critic_that_only_labels_gets_its_correction_from_the_policy(reviewed, code, tiny_codec):
    (solution,), _ = reviewed(code(NO_99), [FLAWED], {RIGHT: 0.6, FLAWED: 0.2, "a\nc\n\\boxed{8}": 0.2})
    assert labels(solution) == ["correct", "wrong", None]
    tail = [*tiny_codec.encode("\\boxed{7}"), tiny_codec.end_id]
    assert solution.steps[1].correction == Span("b\n", tiny_codec.encode("b\n"), tail)


def test_a_right_sibling_is_a_free_correction_and_the_tries_are_limited(reviewed, code):
    (flawed, _), requests = reviewed(code(NO_99), [FLAWED, RIGHT])
    assert (flawed.steps[1].correction.text, requests) == ("b\n", [])
    (flawed,), requests = reviewed(code(NO_99), [FLAWED], {FLAWED: 1}, "critic.rollouts=5")
    assert (flawed.steps[1].correction, len(requests)) == (None, 5)


@pytest.mark.parametrize(
    ("other", "correction", "has_tail"),
    [(RIGHT, "b\n", True), ("a\nb 99\n\\boxed{7}", None, False), ("a\nb\n99\n\\boxed{7}", "b\n", False)],
)
def test_in_a_right_solution_the_critic_must_pass_the_new_step(reviewed, code, other, correction, has_tail):
    (solution,), _ = reviewed(code(NO_99), [LUCKY], {LUCKY: 0.7, other: 0.3}, "critic.rollouts=30")
    found = solution.steps[1].correction
    assert (found and found.text, bool(found and found.tail_ids)) == (correction, has_tail)


@pytest.mark.parametrize(
    ("reply", "text", "ends"),
    [
        ("[True, False], 'b <|eot|>'", "b <|eot|>\n", False),
        ("[True, True, False], r'\\boxed{7} '", "\\boxed{7}", True),
        ("[True, True, False], 'So far so good.'", "So far so good.\n", False),
    ],
)
def test_a_written_correction_stays_text_and_ends_only_a_right_solution(reviewed, code, tiny_codec, reply, text, ends):
    (solution,), requests = reviewed(code(f"def mine(problem, steps):\n    return {reply}"), [FLAWED])
    (found,) = (step.correction for step in solution.steps if step.correction)
    assert (found.text, tiny_codec.decode(found.token_ids), requests) == (text, text, [])
    assert found.token_ids.count(tiny_codec.end_id) == ends


def test_the_critic_sees_each_distinct_text_once_with_alternatives_and_without_a_cut_off_step(
    reviewed, code, tiny_codec
):
    kind = code("""
        def mine(problem, steps, finished):
            mine.seen.append(("".join(steps), finished))
            yield from ("wrong" if "99" in step else "correct" for step in steps)
        mine.seen = []
    """)

    def change(solution):
        steps = [replace(solution.steps[0], alternative=Span("99\n", tiny_codec.encode("99\n"))), *solution.steps[1:]]
        return replace(solution, steps=steps, finish="length" if solution.sample == 2 else "end")

    solutions, _ = reviewed(kind, [RIGHT, RIGHT, "a\nb\n99"], change=change)
    assert load_object(kind).seen == [(RIGHT, True), ("a\nb\n", False), ("99\n", False)]
    assert labels(solutions[2]) == ["correct", "correct", "unknown"]
    assert [solution.steps[0].alternative_label for solution in solutions] == ["wrong"] * 3


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", r"ZeroDivisionError: division by zero \(.*own.py, line 2\)"),
        ("raise SystemExit(0)", "SystemExit"),
        ("pass", "it returned None"),
        ("return 'wrong'", "it returned 'wrong'"),
        ("return [1.0, 0.0, 1.0]", "1.0 is not a label"),
        ("return ['good'] * 3", "'good' is not a label"),
        ("return [True]", "it gave 1 labels for 3 steps"),
        ("return [False] * 4", "it gave 4 labels for 3 steps"),
        ("return [False], 5", "its correction is 5"),
        ("return [True] * 3, 'b'", "its correction is 'b'"),
    ],
)
def test_a_critic_that_raises_or_returns_nonsense_names_the_problem(reviewed, code, body, message):
    with pytest.raises(CaspoError, match=f"^The critic .*own.py:mine failed on problem p: {message}"):
        reviewed(code(f"def mine(problem, steps):\n    {body}"), [FLAWED])


def test_a_failure_stops_the_critic_early(reviewed, code):
    kind = code("def mine(problem, steps):\n    mine.calls += 1\n    return mine.calls > 1 and [None]\nmine.calls = 0")
    with pytest.raises(CaspoError, match="it returned False"):
        reviewed(kind, [str(number) for number in range(300)])
    assert load_object(kind).calls < 150


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("Reviews([])", "in review: `review` must return Reviews"),
        ("Reviews([[with_step(each, 0, label='bad') for each in groups[0][1]]])", "on problem p: 'bad' is not a label"),
        ("await desk.label(groups, lambda *_: None, 1, title)", "on problem p: AttributeError"),
    ],
)
def test_a_critic_with_its_own_review_is_checked_too(reviewed, code, body, message):
    kind = code(f"""
        from caspo.critics.critic import Critic, Reviews
        from caspo.critics.resampling import with_step
        class mine(Critic):
            async def review(self, desk, groups, title):
                return {body}
    """)
    with pytest.raises(CaspoError, match=f"own.py:mine failed {message}"):
        reviewed(kind, [FLAWED])


@pytest.mark.parametrize(
    ("source", "overrides", "message"),
    [
        ("def mine(:", [], "could not be loaded: SyntaxError"),
        ("other = 1", [], "defines no mine"),
        ("mine = 3", [], r"must be a function of \(problem, steps\)"),
        ("def mine(steps): ...", [], r"must be a function of \(problem, steps\)"),
        ("class mine: ...", [], "must extend TextCritic"),
        ("from caspo.critics.forks import ForksCritic as mine", [], "must extend TextCritic"),
        ("from caspo.critics.text import TextCritic as mine", [], "must define `label`"),
        (NO_99, ["critic.options.word=a"], "critic.options.word is set, but .* has no options"),
        (NO_99, ["generate.budget=1000"], "generate.budget cannot hold its tokens"),
        (WITH_OPTIONS, [], "critic.options.word, for .*: Field required"),
        (WITH_OPTIONS, ["critic.options.wrod=a"], "critic.options.wrod is not an option .* Did you mean word"),
        (WITH_OPTIONS, ["critic.options={word: a, longest: far}"], "critic.options.longest, for .* valid integer"),
        (WITH_OPTIONS.replace(": 2}", ": {2}}"), ["critic.options.word=a"], "not JSON serializable"),
    ],
)
def test_what_is_no_usable_critic_is_refused_before_any_work(
    caspo, loop_recipe, code, tmp_path, source, overrides, message
):
    with pytest.raises(CaspoError, match=message):
        check_plugins(recipe_with(code(source), *overrides))
    status, _, _ = caspo(
        "run", loop_recipe, "--out", tmp_path / "out", *sets(f"critic.kind={code(source)}", *overrides)
    )
    assert status == 2 and not (tmp_path / "out" / "prepare").exists()


@pytest.mark.parametrize("word", ["no", "025", "a: b # c", "*"])
def test_an_option_that_is_text_stays_text(code, tmp_path, word):
    kind = code(WITH_OPTIONS)
    (tmp_path / "r.yaml").write_text(json.dumps({"model": "m", "critic": {"kind": kind, "options": {"word": word}}}))
    for recipe in (load_recipe(str(tmp_path / "r.yaml")), recipe_with(kind, f"critic.options.word={word}")):
        assert critic_of(recipe).options.word == word
    check_plugins(load_recipe(str(tmp_path / "r.yaml"), ["critic.kind=forks", "critic.options=null"]))


def test_a_class_has_options_gpus_and_a_fingerprint(reviewed, code):
    from caspo.cluster.steps import Step, gpus_per_pod

    def fingerprint(kind, *overrides):
        return fingerprint_of(critic_of(recipe_with(kind, "critic.options.word=b", *overrides)))

    kind = code(WITH_OPTIONS)
    assert labels(reviewed(kind, [RIGHT], {}, "critic.options.word=b")[0][0]) == ["correct", "wrong", None]
    assert gpus_per_pod(Step("critique", 1), recipe_with(kind, "critic.options={word: b, gpus: 4}")) == 4
    first = fingerprint(kind)
    assert first["version"] == 2
    assert first == fingerprint(code(WITH_OPTIONS, "moved/own.py"), "critic.options={gpus: 4, longest: 3}")
    assert first != fingerprint(kind, "critic.options.longest=4")
    assert first != fingerprint(kind, "critic.rollouts=3")
    assert first != fingerprint(code(WITH_OPTIONS + "# edited"))


def test_annotate_takes_a_users_critic(caspo, tiny_model, code, tmp_path):
    row = {"question": "What is 3 + 4?", "answer": "7", "steps": ["3 + 4", "= 99", "\\boxed{99}"]}
    (tmp_path / "rows.jsonl").write_text(json.dumps(row))
    command = ["annotate", tmp_path / "rows.jsonl", "--model", tiny_model, "--critic"]
    status, out, error = caspo(*command, code(NO_99 + ", '= 7'"))
    assert status == 0, error
    found = [(step["label"], step["correction"]) for step in json.loads(out)["steps"]]
    assert found == [("correct", None), ("wrong", "= 7\n\n"), (None, None)]


SCHEMA = "CREATE TABLE pets (name TEXT, age INT);\n"


@pytest.mark.parametrize(
    ("schema", "query", "finished", "expected"),
    [
        (SCHEMA, "SELECT name\nFROM pets\nWHERE age > 3;", True, "correct correct correct"),
        (SCHEMA, "```sql\nSELECT name\nFROM pets\n```", True, "correct correct correct correct"),
        (SCHEMA, "SELECT name\nFROM pets WHERE WHERE\nLIMIT 1", True, "correct wrong"),
        (SCHEMA, "SELECT nam\nFROM pets", True, "wrong"),
        (SCHEMA, "SELECT name\nFROM cats\nLIMIT 1", True, "correct wrong"),
        (SCHEMA, "SELECT name\nFROM pets WHERE", True, "correct wrong"),
        (SCHEMA, "SELECT name\nFROM pets WHERE", False, "correct correct"),
        ("", "SELECT title\nFROM books", True, "correct correct"),
        ("", "SELECT title\nFROM pets", True, "correct wrong"),
    ],
)
def test_the_sql_example_finds_the_line_that_sqlite_refuses(schema, query, finished, expected):
    problem = Problem("p", schema + "Which pets are there?", "")
    assert load_object(SQL_CRITIC)(problem, query.splitlines(keepends=True), finished) == expected.split()


def test_the_sql_example_works_as_a_critic(reviewed):
    (solution,), _ = reviewed(SQL_CRITIC, ["SELECT 3\n+ FROM 4"])
    assert labels(solution) == ["correct", "wrong"]
