import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caspo.annotation.annotate import Annotated, key_of, tokenize
from caspo.annotation.entries import Entry
from caspo.annotation.findings import critic_scores, describe, find
from caspo.cli.reporting import annotate
from caspo.core.errors import CaspoError
from caspo.core.records import Branch, Problem, Solution, Step
from caspo.models.codec import Codec
from caspo.recipe.schema import ConfidenceSettings, StepSettings
from tests import tiny
from tests.judge import completion, judge_server

PROBLEM = {"question": "Add 12 and 5.", "answer": "17", "reference_solution": "12 + 5 = 17"}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return tiny.make_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="module")
def codec(model):
    return Codec(model)


@pytest.fixture
def command(model, tmp_path, capsys):
    def run(rows, **options):
        file, findings = tmp_path / "rows.jsonl", tmp_path / "findings.json"
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))
        annotate(str(file), str(model), **{"findings": str(findings)} | options)
        return list(map(json.loads, capsys.readouterr().out.splitlines())), json.loads(findings.read_text())

    return run


def test_entropy_is_that_of_a_plain_forward_pass_over_the_printed_ids(command, model, codec):
    text = "12 + 5 = 17\n\nSo <|eot|> 🙂 it is \\boxed{17}."
    rows, _ = command([{"question": "Add.", "solution": text}, {"question": "Add.", "steps": ["a\n\nb", "c"]}])
    assert [[step["text"] for step in row["steps"]] for row in rows] == [
        ["12 + 5 = 17\n\n", "So <|eot|> 🙂 it is \\boxed{17}."],
        ["a\n\nb\n\n", "c"],
    ]
    for row in rows:
        ids = [token for step in row["steps"] for token in step["token_ids"]]
        logprobs = tiny.plain_logprobs(tiny.plain_model(model), row["prompt_ids"], ids)
        entropies = (-(logprobs.exp() * logprobs).sum(-1)).split([len(step["token_ids"]) for step in row["steps"]])
        assert ids == codec.encode("".join(step["text"] for step in row["steps"]))
        for step, expected in zip(row["steps"], entropies, strict=True):
            assert step["entropy"] == pytest.approx(expected.mean().item(), abs=1e-4)
            assert step["confidence"] == pytest.approx(math.exp(-step["entropy"]))
            assert "label" not in step


words = st.lists(st.sampled_from(["The", " baker", "has", " ", "\n", "12", "é", "🙂", ".", "$$"]), min_size=1)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(words.map("".join).filter(str.strip), min_size=1, max_size=5))
def test_the_users_boundaries_are_kept(codec, steps):
    ids, spans = tokenize(steps, codec, StepSettings())
    assert [token for span in spans for token in ids[span]] == ids == codec.encode(codec.decode(ids))
    assert [codec.decode(ids[span]).strip() for span in spans] == [step.strip() for step in steps]


def test_a_critic_labels_rows_in_order_and_an_overlong_row_keeps_its_place(command, codec):
    rows, found = command(
        [
            PROBLEM | {"id": "lucky", "steps": ["12 + 5 = 18", "\\boxed{17}"], "label": 0},
            PROBLEM | {"id": "long", "steps": ["1" * 600], "label": 0},
            {"id": "other", "question": "Add 1 and 1.", "answer": "2", "steps": ["Hm.", "\\boxed{3}"], "label": 0},
            PROBLEM | {"id": "sound", "steps": ["12 + 5 = 17", "\\boxed{17}"], "label": -1},
        ],
        critic="reference",
    )
    assert [(row["id"], [step["label"] for step in row["steps"]]) for row in rows] == [
        ("lucky", ["wrong", None]),
        ("long", []),
        ("other", ["unknown", "unknown"]),
        ("sound", ["correct", "correct"]),
    ]
    assert rows[0]["steps"][0]["correction"] == "12 + 5 = 17\n\n"
    assert codec.end_id not in rows[3]["steps"][-1]["token_ids"]
    assert rows[1]["error"].startswith("overlong") and [each["id"] for each in found["not_scored"]] == ["long"]
    assert [(each["id"], each["step"]) for each in found["right_answer_wrong_step"]] == [("lucky", 0)]
    assert found["against_step_labels"]["f1"] == pytest.approx(2 / 3)
    assert "Critic F1: 66.7%" in describe(found)


@pytest.mark.parametrize(("critic", "of_right"), [("rollout", "correct"), ("judge", "unknown")])
def test_the_critics_with_a_model_and_sampling_run_on_a_real_engine(command, model, critic, of_right):
    short = [f"{key}.max_tokens=12" for key in ("generate", "evaluate", "critic.judge")]
    overrides = [*short, "critic.rollouts=2", f"critic.judge.model={model}"]
    rows = [PROBLEM | {"solution": "\\boxed{17}"}, {"question": "Add 1.", "answer": "1", "solution": "\\boxed{2}"}]
    rows, found = command(rows, critic=critic, samples=2, overrides=overrides)
    assert [(row["correct"], row["steps"][0]["label"]) for row in rows] == [(True, of_right), (False, "unknown")]
    assert found["golds_checked"] == 2


def test_the_judges_replies_stand_beside_their_steps_and_its_correction_is_checked(command, monkeypatch):
    def answer(body):
        task = body["messages"][-1]["content"].partition("New step:")[2]
        if "should have written" in task:
            step = "12 + 5 = 17" if "18" in task else "12 + 5 = \\boxed{17}"
            return completion(f"Sure! Here is the corrected step:\n\n{step}")
        return completion("The new step is incorrect." if "12 + 5" in task else "\\boxed{\\text{Yes}}")

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    solutions = [["Add them.", "12 + 5 = \\boxed{19}"], ["12 + 5 = 18", "\\boxed{18}"]]
    with judge_server(answer) as server:
        overrides = [f"critic.judge.url=http://127.0.0.1:{server.server_port}/v1", "generate.max_tokens=40"]
        rows, _ = command([PROBLEM | {"steps": steps} for steps in solutions], critic="judge", overrides=overrides)
    (opening, mended), (unmended, later) = (row["steps"] for row in rows)
    assert opening["replies"] == [
        {"about": "step", "text": "\\boxed{\\text{Yes}}", "verdict": "correct", "probability": None, "note": None}
    ]
    assert (mended["label"], mended["correction"]) == ("wrong", "12 + 5 = \\boxed{17}")
    assert (unmended["label"], unmended["correction"], later["replies"]) == ("wrong", None, [])
    assert [(reply["text"][:5], reply["note"]) for reply in unmended["replies"]] == [
        ("The n", None),
        ("Sure!", "the policy did not reach the right answer from it"),  # its weights are random
    ]


def test_findings_replace_only_findings(command, tmp_path):
    for _ in range(2):
        command([PROBLEM | {"solution": "17"}])
    with pytest.raises(CaspoError, match="holds something else"):
        command([PROBLEM | {"solution": "17"}], findings=str(tmp_path / "rows.jsonl"))


def test_critic_scores_are_processbenchs():
    good, bad, unsure = "correct", "wrong", "unknown"
    erroneous = [(1, [good, bad]), (1, [bad, None]), (0, [good, bad]), (0, [unsure, unsure])]
    scores = critic_scores([*erroneous, (-1, [good, unsure]), (-1, [good, bad])])
    assert (scores["erroneous_accuracy"], scores["clean_accuracy"]) == (0.25, 0.5)
    assert scores["f1"] == pytest.approx(1 / 3)
    assert [scores[key] for key in ("right_called_wrong", "right_steps", "wrong_called_correct")] == [2, 6, 1]
    assert critic_scores(erroneous)["f1"] is None


def scored(name, answer, confidences, first_wrong=None, text="step {}"):
    steps = [Step(text.format(index), [index], 0.0, value) for index, value in enumerate(confidences)]
    entry = Entry("line 1", Problem(name, name, "1"), [], first_wrong)
    return Annotated(entry, Solution(name, 0, [], steps, "end", answer, answer == "1"))


def test_auc_leaves_out_the_steps_after_the_first_wrong_one():
    rows = [scored("a", "2", [0.9, 0.5, 0.1], first_wrong=1), scored("b", "1", [0.8, 0.7, 0.4], first_wrong=-1)]
    assert find(rows, {}, ConfidenceSettings(), None)["against_step_labels"]["confidence_auc"] == 0.75


def test_a_gold_is_doubted_only_on_repeated_and_confident_disagreement():
    rows = [
        *(scored("agreed", "1", [0.7]) for _ in range(2)),
        *(scored("doubted", answer, [0.9]) for answer in ("0.5", "\\frac12", "1")),
        *(scored("unsure", "2", [0.2]) for _ in range(3)),
        *(scored("scattered", answer, [0.9]) for answer in "2234"),
        *(scored("looping", "2", [0.99] * 4, text="again and again") for _ in range(3)),
        scored("once", "2", [0.9]),
        sampled := scored("sampled", "1", [0.7]),
    ]
    samples = {key_of(sampled.entry.problem): [Branch([Step("a", [1], 0, 0.8)], "finished", "5", 0.8, 1)] * 3}
    found = find(rows, samples, ConfidenceSettings(), None)
    assert [(each["id"], each["agreeing"]) for each in found["doubtful_golds"]] == [("doubted", 2), ("sampled", 3)]
    assert "sampled: the gold is '1', and 3 of 4 solutions say '5'" in describe(found)
