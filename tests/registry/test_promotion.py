import json
import random
import shutil

import pytest
import typer
from typer.testing import CliRunner

from caspo.cli.registry import promote as command
from caspo.errors import CaspoError
from caspo.registry.promotion import judge, promote, roll_back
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
    assert [(roll_back("maths").former_champion, champion(client)) for _ in range(2)] == [("4", 3), ("3", 1)]
    with pytest.raises(CaspoError, match="replaced no earlier champion"):
        roll_back("maths")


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
