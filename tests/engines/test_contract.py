"""What every engine promises, whether CASPO starts it or reaches it by URL."""

import asyncio
import shutil
from dataclasses import replace

import httpx
import pytest

from caspo.core.errors import CaspoError
from caspo.engines import served
from caspo.engines.protocol import Request
from caspo.models.codec import Codec
from tests.engines.reference import assert_exact, logprobs_of
from tests.engines.servers import KEY, KIND, Opened, OperatorsServer, descendants, listening, running
from tests.engines.tiny import ENDS, SCRIPT, make_model

SERVED = pytest.mark.only("sglang", "vllm")
QUESTION = "what is the sum of 12 and 30 and 7 and then 5 more? "


@pytest.fixture(scope="module")
def server(settings, codec, tmp_path_factory):
    """It loads a copy, as on another machine."""
    folder = tmp_path_factory.mktemp("server")
    server = OperatorsServer(settings, shutil.copytree(codec.folder, folder / "model"), folder / "log")
    server.start()
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv(served.KEY_VARIABLE, KEY)
            server.wait()
            yield server
    finally:
        server.stop()


@pytest.fixture(scope="module")
def by_url(settings, server):
    return settings.model_copy(update={"url": server.url})


@pytest.fixture(scope="module", params=["started", pytest.param("url", marks=SERVED)])
def generate(request, codec, settings):
    chosen = request.getfixturevalue("by_url") if request.param == "url" else settings
    before = descendants()
    with Opened(codec, chosen) as generate:
        ours = descendants() - before
        addresses = listening(ours)
        generate.mode = request.param
        yield generate
    assert addresses == ({"127.0.0.1"} if request.param == "started" and KIND != "transformers" else set())
    assert not running(ours)


def test_measurements_are_those_of_the_raw_distribution_in_a_mixed_batch(generate, codec):
    sampling = [(0, 1), (0.3, 1), (0.7, 0.5), (1, 1), (2, 0.9)] * 2  # more than may be in flight
    requests = [
        Request(codec.encode(QUESTION[index * 5 :]), 4 + index % 4, temperature, top_p, seed=index)
        for index, (temperature, top_p) in enumerate(sampling)
    ]
    for request, completion in zip(requests, generate(*requests), strict=True):
        assert (completion.finish, len(completion.trace)) == ("length", request.max_tokens)
        assert_exact(codec.folder, request, completion)


def test_a_seed_repeats_in_any_company_and_other_seeds_differ(generate, codec):
    request = Request(codec.encode("count: "), 6, temperature=1, seed=2**31 - 4)
    siblings = [replace(request, seed=request.seed + offset) for offset in (3, 2, 1, 0)]
    *sampled, _ = [each.trace.token_ids for each in generate(*siblings, Request(codec.encode("other"), 3))]
    assert generate(request).trace.token_ids == sampled[-1]
    assert len(set(map(tuple, sampled))) == len(siblings)


def test_top_p_is_the_only_limit_on_sampling(generate, codec):
    def mass_above_each_token(top_p):
        requests = [Request(codec.encode("pick: "), 4, 1, top_p, seed) for seed in range(8)]
        for request, completion in zip(requests, generate(*requests), strict=True):
            ids = completion.trace.token_ids
            for row, token in zip(logprobs_of(codec.folder, request.prompt_ids, ids), ids, strict=True):
                yield row[row > row[token]].exp().sum().item()

    assert 0.1 < max(mass_above_each_token(0.3)) < 0.301
    assert max(mass_above_each_token(1.0)) > 0.75


def test_every_end_token_ends_a_completion_and_stays_in_it(generate, codec):
    ends = codec.tokenizer.convert_tokens_to_ids(list(ENDS.values()))
    assert set(ends) == codec.end_ids
    completions = generate(*[Request(codec.encode("say " + cue), 5) for cue in ENDS])
    assert [(each.finish, each.trace.token_ids) for each in completions] == [("end", [end]) for end in ends]


@pytest.mark.parametrize(
    ("stop", "max_tokens", "finish", "last"),
    [
        (("\n\n",), 20, "stop", "\nThen"),  # it ends inside a token, which is kept whole
        (("WXYZ",), 20, "stop", "Z"),  # in more tokens than the tokenizer would spell it with
        (("1", "2", "3", "Q", "Then"), 20, "stop", "\nThen"),  # the earliest of many
        (("A",), 1, "stop", "A"),  # a stop on the last allowed token is a stop
        (("~A", "go"), 20, "end", "<|end_of_turn|>"),  # the prompt does not count
        (("eom",), 20, "end", "<|end_of_turn|>"),  # nor does a control token's spelling
        ((), len(SCRIPT) - 1, "end", "<|end_of_turn|>"),
        ((), len(SCRIPT) - 2, "length", "!"),
    ],
)
def test_a_completion_ends_with_the_token_that_stops_it(generate, codec, stop, max_tokens, finish, last):
    request = Request(codec.encode("go " + SCRIPT[0]), max_tokens, stop=stop)
    completion = generate(request)
    expected = codec.tokenizer.encode("".join(SCRIPT[1:4])) + codec.tokenizer.convert_tokens_to_ids(SCRIPT[4:])
    assert (completion.finish, completion.trace.token_ids) == (finish, expected[: SCRIPT.index(last)])
    assert_exact(codec.folder, request, completion)


def test_requests_are_shortened_to_the_context_and_overlong_prompts_reported(generate, codec):
    context = generate.engine.context_length
    # An operator's SGLang keeps five tokens of the model's context to itself.
    assert context == codec.context_length - 5 * ((KIND, generate.mode) == ("sglang", "url"))
    requests = [Request(codec.encode(QUESTION * 9)[: context - room], 500) for room in (3, 1, 0, -200)]
    completions = generate(*requests)
    outcomes = [(each.finish, len(each.trace)) for each in completions]
    assert outcomes == [("length", 3), ("length", 1), ("overlong", 0), ("overlong", 0)]
    assert_exact(codec.folder, requests[0], completions[0])
    nothing = generate(Request(codec.encode("none"), 0))
    assert (nothing.finish, len(nothing.trace)) == ("length", 0)


def test_a_continued_step_hits_the_prefix_cache(generate, codec):
    first = Request(codec.encode("0 cached: " + QUESTION * 3)[:140], 4)
    opening = generate(first)
    assert opening.cached_tokens == 0
    continued = Request(first.prompt_ids + opening.trace.fork(2).token_ids, 3)
    completion = generate(continued)
    assert 128 <= completion.cached_tokens < len(continued.prompt_ids)  # vLLM caches by blocks, of 128 on a CPU
    assert_exact(codec.folder, continued, completion)


def test_a_cancelled_request_leaves_the_others_alone(generate, codec):
    kept = Request(codec.encode("kept"), 4)

    async def cancel_many():
        doomed = [asyncio.create_task(generate.engine.generate(Request(codec.encode("gone"), 40))) for _ in range(9)]
        survivor = asyncio.create_task(generate.engine.generate(kept))
        await asyncio.sleep(0.02)
        for task in doomed:
            task.cancel()
        return await survivor

    assert_exact(codec.folder, kept, generate.runner.run(cancel_many()))


@SERVED
def test_a_server_with_slightly_other_weights_is_refused(by_url, tmp_path):
    other = Codec(make_model(tmp_path, nudge=1e-6))
    with pytest.raises(CaspoError, match="serves other weights"), Opened(other, by_url):
        pass


@SERVED
def test_a_wrong_key_or_kind_is_named(codec, by_url, monkeypatch):
    other = by_url.model_copy(update={"kind": "vllm" if KIND == "sglang" else "sglang"})
    with pytest.raises(CaspoError, match="url and kind"), Opened(codec, other):
        pass
    monkeypatch.setenv(served.KEY_VARIABLE, "another-key")
    with pytest.raises(CaspoError, match=served.KEY_VARIABLE), Opened(codec, by_url):
        pass


@pytest.mark.only("sglang")
def test_the_scheduler_under_test_overlaps_steps_as_on_a_gpu(server):
    info = httpx.get(server.url + "/server_info", headers={"Authorization": f"Bearer {KEY}"}, timeout=120).json()
    assert info["disable_overlap_schedule"] is False


@pytest.mark.only("vllm")
def test_other_clients_of_a_shared_server_get_their_own_logprobs(codec, server, by_url):
    ours, prompt_ids = Request(codec.encode("ours"), 8), codec.encode("theirs")
    body = {"prompt": prompt_ids, "max_tokens": 4, "temperature": 0, "logprobs": 3, "return_token_ids": True}
    body |= {"return_tokens_as_token_ids": True}

    async def both(engine):
        async with httpx.AsyncClient(headers={"Authorization": f"Bearer {KEY}"}, timeout=120) as client:
            return await asyncio.gather(engine.generate(ours), client.post(server.url + "/v1/completions", json=body))

    with Opened(codec, by_url) as generate:
        completion, response = generate.runner.run(both(generate.engine))
    assert_exact(codec.folder, ours, completion)
    choice = response.json()["choices"][0]
    expected = logprobs_of(codec.folder, prompt_ids, choice["token_ids"]).topk(3).values.tolist()
    for table, best in zip(choice["logprobs"]["top_logprobs"], expected, strict=True):
        assert sorted(table.values(), reverse=True)[:3] == pytest.approx(best, abs=1e-3)


@SERVED
@pytest.mark.long
def test_a_restart_is_waited_out_and_a_missing_plugin_is_loud(codec, server, by_url, monkeypatch):
    monkeypatch.setattr(served, "RETRIES", 300)
    monkeypatch.setattr("caspo.engines.endpoint.LONGEST_DELAY", 2)
    remedy = f"no entropy. Install this version of CASPO with its {KIND} extra"
    with Opened(codec, by_url) as generate:
        server.stop()
        server.start(**{f"{KIND.upper()}_PLUGINS": "cpu_shim"})
        with pytest.raises(CaspoError, match=remedy):
            generate(Request(codec.encode("hello"), 2))
    with pytest.raises(CaspoError, match=remedy), Opened(codec, by_url):
        pass
