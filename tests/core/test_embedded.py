from collections import Counter

import pytest
import torch

from caspo.core.errors import CaspoError
from caspo.engines.embedded import EmbeddedEngine, engine
from caspo.engines.embedded.runner import Runner
from caspo.engines.embedded.sampling import draw
from caspo.engines.protocol import Request
from caspo.models.codec import Codec
from caspo.models.folders import model_folder
from caspo.recipe.engine import EngineSettings
from tests.embedded import assert_exact, generate, mixed_requests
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
    monkeypatch.setattr(engine, "HOST_TABLE_BYTES", 200 * 512)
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
        lambda self, tokens, places: seen["decode"].append(len(tokens)) or decode(self, tokens, places),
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


def test_a_failure_in_the_model_reaches_every_caller(tiny_codec):
    with pytest.raises(IndexError):
        generate(tiny_codec, [Request([10**6, 5], 3), Request([5], 3)])


def test_a_model_with_recurrent_layers_is_refused(tmp_path):
    codec = Codec(make_model(tmp_path, "lfm2", layer_types=["conv", "full_attention"]))
    with pytest.raises(CaspoError, match="layers of type conv"):
        generate(codec, [])
