"""An engine that is kept between stages answers as a fresh one does. The shims make sleep lose the weights."""

import asyncio
import contextvars
import shutil
from contextlib import ExitStack

import httpx
import pytest

from caspo.core import progress
from caspo.engines.factory import open_engine
from caspo.engines.keeping import keeping_engines, make_room
from caspo.engines.protocol import Request
from caspo.models.codec import Codec
from tests.engines.reference import assert_exact, with_a_probe
from tests.engines.servers import KIND, descendants, listening, running, sleeping
from tests.engines.tiny import make_model

SERVED = pytest.mark.only("sglang", "vllm")


def requests_for(codec):
    """Long enough for vLLM, which caches by blocks of 128 on a CPU."""
    return [Request(codec.encode(f"{n} and so on " * 12)[:140], 4, temperature=n, seed=7) for n in (0, 1)]


def answers(codec, settings, role="policy"):
    """On an event loop of its own, as in a stage."""

    async def stage():
        async with open_engine(codec, settings, role) as engine:
            return [await engine.generate(request) for request in requests_for(codec)]

    completions = asyncio.run(stage())
    for request, completion in zip(requests_for(codec), completions, strict=True):
        assert_exact(codec.folder, request, completion)
    return completions


def starts_in(said):
    return sum(line.startswith("Starting") for line in said)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """With tied embeddings, as small models have, so that the output layer is not in the file that is loaded."""
    return [Codec(make_model(tmp_path_factory.mktemp("round"), nudge=nudge, tied=True)) for nudge in (0, 0.1)]


@pytest.fixture(scope="module")
def kept():
    """Calls a function with engines kept, and shares them between tests. Also holds what was said meanwhile."""
    context, stack, before = contextvars.copy_context(), ExitStack(), descendants()

    def call(function, *arguments):
        return context.run(function, *arguments)

    call.said, call.processes = [], lambda: running(descendants() - before)
    call(stack.enter_context, progress.listening(call.said.append))
    call(stack.enter_context, keeping_engines())
    yield call
    ours = call.processes()
    call(stack.close)
    assert not running(ours)


@SERVED
@pytest.mark.long
def test_on_a_cpu_where_sleep_frees_nothing_it_is_ended_to_make_room(models, settings):
    before = descendants()
    with keeping_engines():
        answers(models[0], settings)
        ours = running(descendants() - before)
        make_room()
        assert ours and not running(ours)


def test_after_each_change_of_weights_it_answers_as_a_fresh_engine(kept, models, settings):
    first, second = models
    fresh = kept(answers, first, sleeping(settings))
    kept(make_room)
    trained = kept(answers, second, sleeping(settings))
    assert [each.trace.entropies for each in trained] != [each.trace.entropies for each in fresh]
    assert max(each.cached_tokens for each in trained) <= 1  # the token with which a server is greeted
    assert kept(answers, first, sleeping(settings)) == fresh  # with no call to make room, and to the last bit
    assert starts_in(kept.said) == (KIND != "transformers")


def test_a_probe_that_is_fitted_later_is_loaded_and_stays_with_its_model(kept, models, settings, tmp_path):
    codec = Codec(shutil.copytree(models[1].folder, tmp_path / "model"))
    assert not kept(answers, codec, sleeping(settings))[0].trace.scores
    with_a_probe(codec.folder)
    assert kept(answers, codec, sleeping(settings))[0].trace.scores
    assert not kept(answers, models[1], sleeping(settings))[0].trace.scores
    assert starts_in(kept.said) == (KIND != "transformers")


@SERVED
def test_the_next_stage_with_the_same_model_finds_it_awake(kept, models, settings):
    kept(answers, models[0], sleeping(settings))
    said = list(kept.said)
    assert all(each.cached_tokens >= 128 for each in kept(answers, models[0], sleeping(settings)))
    assert kept.said == said


@SERVED
def test_nobody_without_the_key_can_put_it_to_sleep(kept, models, settings):
    async def address():
        async with open_engine(models[0], sleeping(settings)) as engine:
            return engine.replicas[0].endpoint.url

    url = kept(asyncio.run, address())
    paths = ["/sleep?level=2", "/collective_rpc"] if KIND == "vllm" else ["/release_memory_occupation"]
    for headers in ({}, {"Authorization": "Bearer another"}):
        assert {httpx.post(url + path, json={}, headers=headers).status_code for path in paths} == {401}
    assert listening(kept.processes()) == {"127.0.0.1"}
    kept(answers, models[0], sleeping(settings))


@SERVED
@pytest.mark.long
def test_one_that_dies_in_its_sleep_is_started_anew(kept, models, settings, caplog):
    kept(answers, models[0], sleeping(settings))
    kept(make_room)
    starts, (keeper,) = starts_in(kept.said), (p for p in kept.processes() if "caspo.engines.keeper" in p.cmdline())
    keeper.children()[0].kill()
    kept(answers, models[1], sleeping(settings))
    assert "did not wake" in caplog.text and starts_in(kept.said) == starts + 1


@SERVED
@pytest.mark.long
def test_a_judge_and_the_policy_take_turns_and_neither_starts_again(kept, models, settings):
    kept(answers, models[0], sleeping(settings))
    kept.said.clear()
    for _ in range(2):
        kept(answers, models[1], sleeping(settings), "judge")
        kept(answers, models[0], sleeping(settings))
    assert [line.split()[0] for line in kept.said] == ["Starting", "Waking", "Waking", "Waking"]
