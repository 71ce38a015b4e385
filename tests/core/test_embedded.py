import asyncio
from collections import Counter

import pytest
import torch

from caspo.core.errors import CaspoError
from caspo.engines.embedded import EmbeddedEngine, batch, engine, measuring, runner
from caspo.engines.embedded.own_runner import OwnRunner
from caspo.engines.embedded.runner import Runner
from caspo.engines.embedded.sampling import draw
from caspo.engines.protocol import Request
from caspo.models.codec import Codec
from caspo.models.folders import model_folder
from caspo.recipe.engine import EngineSettings
from tests.embedded import assert_exact, generate, mixed_requests
from tests.families import make_family
from tests.tiny import make_model, plain_model


@pytest.mark.parametrize(("kind", "changes"), [("llama", {}), ("qwen2", {}), ("mistral", {"sliding_window": 6})])
def test_entropy_matches_float64_at_any_temperature_batched_or_not(tmp_path, kind, changes):
    codec, requests = Codec(make_model(tmp_path, kind, **changes)), mixed_requests()
    together, alone, model = (
        generate(codec, requests),
        generate(codec, requests, max_in_flight=1),
        plain_model(tmp_path),
    )
    for request, batched, single in zip(requests, together, alone, strict=True):
        assert batched.trace.token_ids == single.trace.token_ids
        assert_exact(model, request.prompt_ids, batched.trace)
        assert_exact(model, request.prompt_ids, single.trace)


def test_entropy_of_generated_and_of_given_text_matches_float64_on_a_real_model():
    codec = Codec(model_folder("HuggingFaceTB/SmolLM2-135M-Instruct"))
    prompts = [codec.chat_ids([{"role": "user", "content": text}]) for text in ("What is 12 * 7?", "Name a fruit.")]
    requests = [Request(prompt, 6, temperature) for prompt, temperature in zip(prompts, (0, 1.2), strict=True)]
    model = plain_model(codec.folder)
    for request, completion in zip(requests, generate(codec, requests), strict=True):
        assert_exact(model, request.prompt_ids, completion.trace)
    given = codec.encode("It is 84, naïvely.")
    assert_exact(model, prompts[0], EmbeddedEngine(codec, EngineSettings(device="cpu")).score(prompts[0], given))


def test_results_are_the_same_when_memory_forces_sequences_out(tiny_codec, monkeypatch):
    requests = mixed_requests(16, longest=120)
    roomy = generate(tiny_codec, requests)
    monkeypatch.setattr(engine, "host_memory", lambda model: 200 * 512)
    assert [each.trace.token_ids for each in generate(tiny_codec, requests)] == [each.trace.token_ids for each in roomy]


@pytest.fixture
def work(monkeypatch):
    """The tokens of each prefill and the rows of each decode step."""
    seen = {"prefill": [], "decode": []}
    prefill, decode = Runner.prefill, Runner.decode
    monkeypatch.setattr(
        Runner,
        "prefill",
        lambda self, chunks: seen["prefill"].append(sum(len(chunk[2]) for chunk in chunks)) or prefill(self, chunks),
    )
    monkeypatch.setattr(
        Runner,
        "decode",
        lambda self, tokens, *rest: seen["decode"].append(len(tokens)) or decode(self, tokens, *rest),
    )
    return seen


def test_shared_prefixes_are_computed_once_and_finished_rows_dropped(tiny_codec, work):
    shared = list(range(10, 60))
    requests = [Request([*shared, 70, 71], 2), Request([*shared, 80, 81], 4), Request([*shared, 80, 81], 4)]
    assert [each.cached_tokens for each in generate(tiny_codec, requests)] == [0, 50, 51]
    assert (sum(work["prefill"]), work["decode"]) == (52, [2, 2, 1, 1])


def test_requests_in_flight_are_capped(tiny_codec, work):
    generate(tiny_codec, [Request([token], 3) for token in range(10, 30)], max_in_flight=4)
    assert max(work["decode"]) == 4


def test_a_stop_string_keeps_its_whole_token(tiny_codec):
    (free,) = generate(tiny_codec, [Request([10, 11], 60, 2.0)])
    pieces = tiny_codec.pieces(free.trace.token_ids)
    stop = next(piece[:-1] for piece in pieces[2:] if len(piece) > 3 and piece.isascii())
    expected = next(count for count in range(1, 61) if stop in "".join(pieces[:count]))
    (stopped,) = generate(tiny_codec, [Request([10, 11], 60, 2.0, stop=(stop,))])
    assert (stopped.finish, stopped.trace.token_ids) == ("stop", free.trace.token_ids[:expected])


def test_the_context_shortens_or_refuses_a_request_and_says_so(tiny_codec):
    fits, full = generate(tiny_codec, [Request([9] * 18, 10), Request([9] * 20, 10)], context_length=20)
    assert [(len(each.trace), each.finish) for each in (fits, full)] == [(2, "length"), (0, "overlong")]


@pytest.mark.parametrize(("top_p", "expected"), [(1, [0.64, 0.32, 0.04]), (0.9, [2 / 3, 1 / 3])])
def test_tokens_are_drawn_from_the_tempered_nucleus(top_p, expected):
    logits = (torch.tensor([0, 0.64, 0.32, 0.04, 0]).log() / 2).repeat(300, 1)
    counts = Counter(draw(logits, [Request([0], 1, 0.5, top_p)] * 300, [index / 300 for index in range(300)]).tolist())
    assert {token: count / 300 for token, count in counts.items()} == pytest.approx(
        dict(enumerate(expected, 1)), abs=0.005
    )


def test_logits_that_are_drawn_from_in_blocks_give_the_same_traces(tiny_codec, monkeypatch):
    whole = generate(tiny_codec, mixed_requests())
    monkeypatch.setattr(batch, "HOST_LOGITS_AT_ONCE", 2500)
    assert generate(tiny_codec, mixed_requests()) == whole


def test_a_failure_in_the_model_reaches_every_caller(tiny_codec):
    with pytest.raises(IndexError):
        generate(tiny_codec, [Request([10**6, 5], 3), Request([5], 3)])


def test_a_long_prompt_is_attended_to_in_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "QUERIES_AT_ONCE", 7)
    request = Request(list(range(10, 40)), 3)
    (completion,) = generate(Codec(make_family(tmp_path, "Gemma 2")), [request])
    assert_exact(plain_model(tmp_path), request.prompt_ids, completion.trace)


@pytest.mark.skipif(not torch.backends.mkl.is_available(), reason="weights are packed for oneDNN")
def test_a_packed_layers_weight_can_still_be_read():
    layer = torch.nn.Linear(24, 40).requires_grad_(False)
    assert torch.equal(runner._PackedLinear(layer).weight, layer.weight)


@pytest.fixture(scope="module")
def recurrent_codec(tmp_path_factory):
    return Codec(make_family(tmp_path_factory.mktemp("recurrent"), "LFM2"))


@pytest.fixture(params=["tiny_codec", "recurrent_codec"])
def either_codec(request):
    """A model on the fast path, and one on the general path."""
    return request.getfixturevalue(request.param)


def tokens_of(completions):
    return [each.trace.token_ids for each in completions]


def test_on_the_general_path_prompts_of_different_lengths_catch_up_and_share_passes(recurrent_codec, monkeypatch):
    monkeypatch.setattr(recurrent_codec, "end_ids", frozenset())
    requests = [Request(list(range(10, 12 + number)), 20 - number) for number in range(4)]
    alone, rows, read = generate(recurrent_codec, requests, max_in_flight=1), [], OwnRunner.read
    monkeypatch.setattr(OwnRunner, "read", lambda self, *given: rows.append(len(given[0])) or read(self, *given))
    assert tokens_of(generate(recurrent_codec, requests)) == tokens_of(alone)
    assert rows[-16:] == [4] * 16
    rows.clear()
    monkeypatch.setattr(engine, "host_memory", lambda model: 24_000)
    assert tokens_of(generate(recurrent_codec, requests)) == tokens_of(alone)
    assert max(rows) > 1 == rows[-1]


def test_a_model_whose_cache_cannot_be_joined_is_still_exact(recurrent_codec, monkeypatch):
    monkeypatch.setattr("caspo.engines.embedded.own_runner.rows_of", lambda cache, rows: cache)
    requests, model = mixed_requests(6, longest=6), plain_model(recurrent_codec.folder)
    running = EmbeddedEngine(recurrent_codec, EngineSettings(device="cpu"))
    assert running._batch.runner.bytes_for(10) == 0
    for request, completion in zip(requests, generate(recurrent_codec, requests), strict=True):
        assert_exact(model, request.prompt_ids, completion.trace)


def test_under_longrope_an_answer_does_not_depend_on_a_longer_one_beside_it(tmp_path):
    codec = Codec(make_family(tmp_path, "Phi-4-mini"))
    short, crossing, long = Request([10, 11], 8), Request([12] * 12, 8), Request(list(range(20, 50)), 8)
    together, model = generate(codec, [short, crossing, long]), plain_model(tmp_path)
    assert tokens_of(together[:1]) == tokens_of(generate(codec, [short]))
    for request, completion in zip([short, crossing, long], together, strict=True):
        assert_exact(model, request.prompt_ids, completion.trace)


def test_a_cancelled_request_frees_its_row_and_leaves_the_others_tokens_unchanged(either_codec):
    doomed, others = Request([9, 10], 400), [Request([9, 11 + seed], 12, 1.0, seed=seed) for seed in range(3)]

    async def cancelling():
        running = EmbeddedEngine(either_codec, EngineSettings(device="cpu", max_in_flight=3))
        first, *rest = (asyncio.create_task(running.generate(each)) for each in [doomed, *others])
        await asyncio.sleep(0)
        sequences = list(running._results)
        while len(sequences[0].trace) < 3:
            await asyncio.sleep(0)
        assert not sequences[3].trace  # it waits for a row
        first.cancel()
        while not sequences[3].trace:
            await asyncio.sleep(0)
        assert not any(each.finish for each in sequences[1:])  # so the row that it got was the cancelled one's
        return await asyncio.gather(*rest), len(sequences[0].trace)

    completions, written = asyncio.run(cancelling())
    assert written == 3 and tokens_of(completions) == tokens_of(generate(either_codec, others))


def test_states_are_shown_and_a_probe_is_read_for_generated_and_given_tokens(either_codec):
    running, prompt = EmbeddedEngine(either_codec, EngineSettings(device="cpu")), [9, 10, 11]
    basis = running.show_states()
    trace = asyncio.run(running.generate(Request(prompt, 5))).trace
    with torch.no_grad():
        body = plain_model(either_codec.folder, "float32").base_model
        states = body(torch.tensor([prompt + trace.token_ids])).last_hidden_state[0, 2:-1]
    for found in (trace, running.score(prompt, trace.token_ids)):
        torch.testing.assert_close(torch.stack(found.scores), states, atol=1e-3, rtol=0)
    running.reopen()
    assert not asyncio.run(running.generate(Request(prompt, 5))).trace.scores
    running._batch.probe = basis[:, 0]
    scores = asyncio.run(running.generate(Request(prompt, 5))).trace.scores
    assert scores == pytest.approx(states[:, 0].tolist(), abs=1e-3)


@pytest.mark.parametrize(
    ("kind", "changes", "shortcut"),
    [("llama", {}, True), ("granite", {"logits_scaling": 2.0}, False), ("phi", {}, False)],  # phi has a bias
)
def test_states_follow_the_logits_whatever_comes_after_the_output_layer(kind, changes, shortcut, tmp_path):
    running = EmbeddedEngine(Codec(make_model(tmp_path, kind, **changes)), EngineSettings(device="cpu"))
    running.show_states()
    assert bool(running._batch._shortcut) == shortcut
    requests = [Request(prompt, 4, 1.0, seed=seed) for prompt in ([9, 10], [11]) for seed in (0, 0, 1)]

    async def together():
        return await asyncio.gather(*map(running.generate, requests))

    for request, completion in zip(requests, asyncio.run(together()), strict=True):
        read = running.score(request.prompt_ids, completion.trace.token_ids)
        torch.testing.assert_close(completion.trace.scores, read.scores, atol=1e-3, rtol=0)


@pytest.mark.parametrize("top_p", [1, 0.9])
def test_sampling_from_a_ruined_model_says_so(top_p):
    logits = torch.full([2, 9], torch.nan)
    with pytest.raises(CaspoError, match="no numbers"):
        measuring.traces_of(logits, draw(logits, [Request([0], 1, 1.0, top_p)] * 2, [0.2, 0.7]))
