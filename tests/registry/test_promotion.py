import json
import random
import shutil

import pytest
import typer
from typer.testing import CliRunner

from caspo.cli.registry import promote as command
from caspo.core.errors import CaspoError
from caspo.registry.promotion import judge, promote, roll_back
from caspo.runs.history import rounds
from caspo.stages.register import register
from tests.registry.runs import make_run, right


def candidate(out, scores, **settings):
    register(make_run(out, scores, sft=1, **settings))


def champion(client):
    return int(client.get_model_version_by_alias("maths", "champion").version)


def invoke(*arguments):
    app = typer.Typer()
    app.command()(command)
    return CliRunner().invoke(app, ["maths", *arguments], catch_exceptions=False)


def test_champions_follow_the_evidence_and_roll_back_in_order(client):
    candidate("1", right(100))
    assert (promote("maths", 0.02).outcome, champion(client)) == ("promoted", 1)
    candidate("2", right(70))
    assert "clearly worse" in promote("maths", 0.02).reason
    assert champion(client) == 1
    candidate("3", right(120))
    promote("maths", 0.02)
    assert promote("maths", 0.02).outcome == "unchanged"
    evidence = [json.loads(client.get_model_version("maths", each).tags["caspo.promotion"]) for each in "23"]
    assert [(each["outcome"], each["former_champion"]) for each in evidence] == [("refused", None), ("promoted", "1")]
    assert evidence[1]["comparison"]["difference"] == pytest.approx(0.1)
    candidate("4", right(120))
    assert promote("maths", 0.02).champion == "4"
    assert [(roll_back("maths", each).former_champion, champion(client)) for each in "43"] == [("4", 3), ("3", 1)]
    with pytest.raises(CaspoError, match="replaced no earlier champion"):
        roll_back("maths", "1")


def test_a_rollback_holds_and_repeating_it_goes_no_further(client):
    for number in (1, 2, 3):
        candidate(str(number), right(50 * number))
        promote("maths", 0.02)
    assert [(roll_back("maths").outcome, champion(client)) for _ in range(2)] == [("rolled back", 2), ("unchanged", 2)]
    again = promote("maths", 0.02)
    assert (again.outcome, champion(client)) == ("refused", 2) and "was rolled back" in again.reason
    with pytest.raises(CaspoError, match="is version 2"):
        invoke("--rollback", "--from", "1")
    further = [json.loads(invoke("--rollback", "--from", "2", "--json").stdout) for _ in range(2)]
    assert [(each["outcome"], each["champion"]) for each in further] == [("rolled back", "1"), ("unchanged", "1")]
    candidate("4", right(190))
    assert (promote("maths", 0.02).champion, roll_back("maths").champion) == ("4", "1")


def test_a_rollback_that_was_cut_short_goes_back_once(client, monkeypatch):
    for number in (1, 2, 3):
        candidate(str(number), right(number, 4))
        promote("maths", 0.9)
    with monkeypatch.context() as cut, pytest.raises(ZeroDivisionError):
        cut.setattr(type(client), "set_registered_model_alias", lambda *_: 1 / 0)
        roll_back("maths")
    assert [roll_back("maths").champion for _ in range(2)] == ["2", "2"]


def add_base(run, accuracy):
    with run.store.job("base/validate", {}, [run.store.require("prepare")]).drafting() as draft:
        draft.stats = {"result": {"accuracy": accuracy}}


@pytest.mark.parametrize("has_a_champion", [False, True])
@pytest.mark.parametrize(("base", "outcome"), [(0.6, "refused"), (0.5, "refused"), (0.4, "promoted")])
def test_a_warmed_up_model_must_beat_the_model_before_the_warm_up(client, has_a_champion, base, outcome):
    if has_a_champion:
        candidate("first", right(20))
        promote("maths", 0.02)
    run = make_run("run", right(60), right(100), sft=1)
    add_base(run, base)
    register(run)
    decision = promote("maths", 0.02)
    assert (decision.outcome, "no better than" in decision.reason) == (outcome, outcome == "refused")


def test_a_model_with_nothing_right_is_refused_even_if_its_base_was_not_validated(client):
    candidate("1", right(0))
    refused = invoke()
    assert refused.exit_code == 1 and "champion is not set" in refused.stdout


@pytest.mark.parametrize("cleaned_up", [False, True])
@pytest.mark.parametrize(("count", "outcome"), [(100, "refused"), (101, "promoted")])
def test_a_stored_version_must_beat_round_0(client, monkeypatch, cleaned_up, count, outcome):
    """Of rounds that tied, the first release registered the latest. It kept no copy, and let round 0 be deleted."""
    run = make_run("run", right(100), right(count))
    monkeypatch.setattr("caspo.stages.register.best_round", lambda run: rounds(run)[-1])
    monkeypatch.setattr("caspo.registry.versions.keep", lambda _: None)
    register(run)
    if cleaned_up:
        shutil.rmtree("run/round-0")
    decision = promote("maths", 0.02)
    assert decision.outcome == outcome and "round 0 50.0%" in decision.reason


def test_the_command_reports_a_refusal_and_takes_a_margin(client):
    candidate("1", right(2, 4))
    with pytest.raises(CaspoError, match="nothing to roll back"):
        invoke("--rollback")
    assert invoke().exit_code == 0
    candidate("2", right(2, 4))
    refused = invoke("--json")
    assert (refused.exit_code, json.loads(refused.stdout)["outcome"]) == (1, "refused")
    assert champion(client) == 1
    for margin in ("2", "-0.1", "nan"):
        with pytest.raises(CaspoError, match=r"Two points are 0\.02"):
            invoke("--margin", margin)
    assert "champion is version 2" in invoke("--margin", "0.4").stdout
    assert "champion is version 1" in invoke("--rollback").stdout


def test_problems_are_paired_by_their_text_not_their_id_or_order(client):
    candidate("1", right(100))
    promote("maths", 0.02)
    candidate("other", right(200), questions=range(150, 350))
    decision = promote("maths", 0.9)
    assert (decision.outcome, decision.comparison, champion(client)) == ("refused", None, 1)
    candidate("larger", right(100, 500)[::-1], questions=range(499, -1, -1))
    decision = promote("maths", 0.02)
    assert (decision.outcome, decision.comparison.n, decision.comparison.difference) == ("promoted", 200, 0)


def test_without_its_own_evidence_nothing_is_promoted(client):
    candidate("1", right(100))
    promote("maths", 0.02)
    candidate("2", right(50))
    shutil.rmtree("1")
    shutil.rmtree("mlruns/caspo")
    with pytest.raises(CaspoError, match=r"Version 1 .* is gone"):
        promote("maths", 0.02)
    make_run("1", right(10), sft=1)
    with pytest.raises(CaspoError, match="was redone"):
        promote("maths", 0.02)
    client.set_registered_model_alias("maths", "candidate", client.create_model_version("maths", "s3://a/b").version)
    with pytest.raises(CaspoError, match="not registered by CASPO"):
        promote("maths", 0.02)
    assert champion(client) == 1


def test_the_alias_never_moves_to_weights_that_are_gone(client):
    for number in (1, 2):
        candidate(str(number), right(number, 4))
        promote("maths", 0.9)
    candidate("3", right(4, 4))
    for number, move in (("1", lambda: roll_back("maths")), ("3", lambda: promote("maths", 0.9))):
        shutil.rmtree(f"{number}/sft")
        shutil.rmtree(client.get_model_version("maths", number).tags["caspo.kept"] + "/sft")
        with pytest.raises(CaspoError, match=f"weights of version {number} are gone"):
            move()
    assert champion(client) == 2


@pytest.mark.parametrize("count", [20, 500])
def test_a_candidate_that_is_worse_by_the_margin_seldom_passes(count):
    chance, passes = random.Random(count), 0
    for _ in range(400):
        pairs = chance.choices([(1, 1), (0, 0), (0, 1), (1, 0)], [0.45, 0.39, 0.09, 0.07], k=count)
        passes += judge(*(dict(enumerate(side)) for side in zip(*pairs, strict=True)), 0.02)[0]
    assert passes / 400 < 0.05
