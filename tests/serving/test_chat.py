"""The API, through OpenAI's own client, on the embedded engine."""

import asyncio
import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import httpx
import openai
import pytest
from prometheus_client.parser import text_string_to_metric_families

from caspo.core.errors import CaspoError
from caspo.engines.embedded.table_batch import TableBatch
from caspo.engines.endpoint import Endpoint
from caspo.inference.abstaining import answering_settings
from caspo.inference.answering import as_problems, recipe_for
from caspo.method.fitted import Recalibration
from caspo.models.calibration import CALIBRATION, Calibration, Validated, encoded_probe
from caspo.serving import completions
from caspo.serving.access import listen
from caspo.serving.replies import ABSTENTION
from tests.calibrated import BY_SCORE_ALONE
from tests.serving.servers import QUESTION, ask, client_of, eventually, serving

SETTINGS = ("prompt={question}", "evaluate.max_tokens=40", "search.paths=2", "evaluate.samples=3")
SYSTEM = {"role": "system", "content": "Be brief."}


@pytest.fixture(scope="module")
def server(tiny_model):
    with serving(tiny_model, *SETTINGS, max_requests=3) as running:
        yield running


@pytest.fixture(scope="module")
def client(server):
    return client_of(server)


@pytest.fixture(scope="module")
def http(server):
    with httpx.Client(base_url=server.url.removesuffix("/v1"), timeout=60) as opened:
        yield opened


def metric(http, name, **labels):
    samples = (each for family in text_string_to_metric_families(http.get("/metrics").text) for each in family.samples)
    return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())


@pytest.fixture
def steps(monkeypatch):
    """The engine's thread is held inside a step until `go` is set. `sizes` has the sequences of each step."""
    held = type("Held", (), {"go": threading.Event(), "sizes": []})
    step = TableBatch.step

    def watched(batch):
        held.sizes.append(len(batch.waiting) + sum(map(len, batch.rows)))
        held.go.wait()
        return step(batch)

    monkeypatch.setattr(TableBatch, "step", watched)
    yield held
    held.go.set()


def test_the_reply_is_the_answer_that_solve_gives(server, client, http, tiny_codec):
    before = metric(http, "caspo_tokens_total", kind="generated")
    reply = ask(client, temperature=0.7, n=1, user="me", stop=None, tools=[], max_tokens=4096)
    (solved,) = server.served.current._model.solve(as_problems([QUESTION[0]["content"]]), "cat")
    assert (reply.choices[0].message.content, reply.choices[0].finish_reason) == (solved.text, "length")
    assert [step["text"] for step in reply.caspo["steps"]] == [step["text"] for step in asdict(solved)["steps"]]
    assert (reply.caspo["answer"], reply.caspo["abstained"], reply.caspo["strategy"]) == (solved.answer, False, "cat")
    assert reply.caspo["confidence"] == pytest.approx(solved.confidence)
    usage = (len(tiny_codec.chat_ids(QUESTION)), solved.generated_tokens)
    assert (reply.usage.prompt_tokens, reply.usage.completion_tokens, reply.usage.total_tokens) == (*usage, sum(usage))
    assert metric(http, "caspo_tokens_total", kind="generated") - before == solved.generated_tokens
    (model,) = client.models.list()
    assert model.id == reply.model == client.models.retrieve(model.id).id


def test_the_model_gets_the_whole_chat(client, tiny_codec):
    first = ask(client, strategy="greedy", max_completion_tokens=3)
    parts = [{"type": "text", "text": "And"}, {"type": "text", "text": "now? <|eot|>"}]
    chat = [SYSTEM | {"role": "developer"}, *QUESTION, first.choices[0].message, {"role": "user", "content": parts}]
    said = {"role": "assistant", "content": first.choices[0].message.content}
    expected = tiny_codec.chat_ids([SYSTEM, *QUESTION, said, {"role": "user", "content": "And\nnow? <|eot|>"}])
    assert first.usage.completion_tokens == 3
    assert ask(client, chat, max_tokens=1).usage.prompt_tokens == len(expected)


def test_a_request_chooses_its_strategy_budget_and_seed(client):
    def sampled(seed):
        return ask(client, strategy="self-consistency", samples=2, max_tokens=5, temperature=1, seed=seed)

    first, again, other = map(sampled, (1, 1, -2))
    assert (first.caspo["paths"], first.usage.completion_tokens) == (2, 10)
    assert first.choices == again.choices != other.choices
    assert ask(client, paths=1, max_tokens=5).caspo["paths"] == 1


@pytest.mark.parametrize("strategy", ["greedy", "cat"])
def test_a_stream_adds_up_to_the_whole_reply(client, strategy):
    whole, options = ask(client, strategy=strategy), {"strategy": strategy}
    with client.chat.completions.stream(
        model="any", messages=QUESTION, stream_options={"include_usage": True}, extra_body=options
    ) as stream:
        *_, ending, last = (each.chunk for each in stream if each.type == "chunk")
        assert stream.current_completion_snapshot.choices[0].message.content == whole.choices[0].message.content
    assert (ending.choices[0].finish_reason, ending.caspo["answer"]) == ("length", whole.caspo["answer"])
    assert (last.choices, last.usage) == ([], whole.usage)


def test_greedy_text_arrives_before_the_solution_ends(client, monkeypatch):
    step, seen, count = TableBatch.step, threading.Event(), iter(range(999))
    monkeypatch.setattr(TableBatch, "step", lambda batch: step(batch) if next(count) < 20 or seen.wait(20) else 1 / 0)
    for chunk in ask(client, stream=True, strategy="greedy"):
        if chunk.choices[0].delta.content:
            seen.set()
    assert chunk.choices[0].finish_reason == "length"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"n": 2}, "n: this server does not support"),
        ({"stop": ["."]}, "stop:"),
        ({"logprobs": True}, "logprobs:"),
        ({"tools": [{"type": "function"}]}, "tools:"),
        ({"response_format": {"type": "json_object"}}, "response_format:"),
        ({"overrides": ["engine.url=x"]}, "overrides:"),
        ({"temperature": 1e-45, "strategy": "deepconf"}, "temperature: .* at least"),
        ({"strategy": "examples/strategy.py:best"}, "strategy: choose from"),
        ({"strategy": "avg@999999"}, "strategy: choose from"),
        ({"paths": 3}, "paths: this server allows at most 2"),
        ({"samples": 2}, "samples: the strategy cat has no such budget"),
        ({"max_tokens": 0}, "max_tokens:"),
        ({"max_tokens": True}, "max_tokens:"),
        ({"messages": []}, "messages:"),
        ({"messages": [SYSTEM]}, "must be the user's question"),
        ({"messages": [{"role": "user", "content": " "}]}, "not empty"),
        ({"messages": [{"role": "tool", "content": "7", "tool_call_id": "1"}]}, "messages.0.role: .*'tool'"),
        ({"messages": [{"role": "user", "content": [{"type": "image_url", "image_url": {}}]}]}, "not 'image_url'"),
        ({"messages": [{"role": "user", "content": "7 " * 600}], "stream": True}, "context holds 512"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(client, body, cause):
    with pytest.raises(openai.BadRequestError, match=cause):
        ask(client, **body)


@pytest.mark.parametrize(
    ("content", "headers", "status", "cause"),
    [
        (b"{", {}, 400, "JSON"),
        (b"[" * 100_000, {}, 400, "JSON"),
        (b"[]", {}, 400, "JSON object"),
        (b'{"messages": [{"role": "user", "content": "\\ud800"}]}', {}, 400, "JSON"),
        (b" " * 3_000_000, {}, 413, "2 MiB"),
        ([b" " * 100_000] * 30, {}, 413, "2 MiB"),  # with no Content-Length
        (None, {"content-type": "text/plain"}, 415, "Content-Type"),
        (None, {"origin": "https://example.com"}, 403, "Origin"),
        (None, {"host": "localhost.example.com"}, 403, "Host"),
    ],
    ids=range(9),
)
def test_a_bad_body_or_a_browsers_request_is_refused(http, content, headers, status, cause):
    content = content or json.dumps({"messages": QUESTION})
    reply = http.post("/v1/chat/completions", content=content, headers={"content-type": "application/json"} | headers)
    assert reply.status_code == status and cause in reply.json()["error"]["message"]


def test_every_route_but_health_is_guarded(http):
    for path, status in {"/v1/models": 403, "/v1/models/a": 403, "/metrics": 403, "/health": 200, "/docs": 404}.items():
        assert http.get(path, headers={"host": "example.com"}).status_code == status
    assert http.get("/v1/models", headers={"host": "[::1]:80"}).is_success
    assert "POST /v1/chat/completions" in http.get("/v1/chat/completions").json()["error"]["message"]


def test_an_address_beyond_loopback_needs_a_key_and_a_taken_port_is_named(server, monkeypatch):
    with pytest.raises(CaspoError, match="Choose another --host or --port"):
        listen(*server.listener.getsockname(), "")
    monkeypatch.delattr("socket.create_server")  # whatever happens, nothing is bound
    for host in ("0.0.0.0", "::", "0"):
        with pytest.raises(CaspoError, match="Set CASPO_API_KEY"):
            listen(host, 0, "")


def test_while_the_engine_computes_health_and_refusals_answer_and_requests_join_one_batch(client, http, steps):
    with ThreadPoolExecutor(3) as pool:
        try:
            asked = [pool.submit(ask, client, strategy="greedy")]
            eventually(lambda: steps.sizes)
            with pytest.raises(openai.BadRequestError, match="context holds"):
                ask(client, [{"role": "user", "content": "7 " * 600}])
            asked += [pool.submit(ask, client, strategy="greedy") for _ in range(2)]
            eventually(lambda: metric(http, "caspo_requests_in_flight") == 3)
            with pytest.raises(openai.RateLimitError, match="queue is full") as refusal:
                ask(client)
            assert refusal.value.response.headers["retry-after"] and http.get("/health").is_success
        finally:
            steps.go.set()
    assert [each.result().usage.completion_tokens for each in asked] == [40] * 3 and max(steps.sizes) == 3


@pytest.mark.parametrize("stream", [False, True])
def test_a_client_that_leaves_frees_its_work(client, http, steps, stream, monkeypatch):
    monkeypatch.setattr(completions, "KEEP_ALIVE_SECONDS", 0.01)
    left = metric(http, "caspo_requests_total", status="499")
    body = {"messages": QUESTION, "strategy": "self-consistency", "stream": stream}
    if stream:
        with http.stream("POST", "/v1/chat/completions", json=body) as reply:
            assert ": searching" in reply.iter_lines()
    else:
        with pytest.raises(httpx.ReadTimeout):
            http.post("/v1/chat/completions", json=body, timeout=0.3)
    eventually(lambda: steps.sizes and metric(http, "caspo_requests_total", status="499") == left + 1)
    eventually(lambda: metric(http, "caspo_requests_in_flight") == 0)
    steps.go.set()
    ask(client, strategy="greedy", max_tokens=3)
    assert (steps.sizes[0], steps.sizes[-1]) == (3, 1)


def test_cancelling_closes_the_connection_to_an_engines_server():
    """That is how SGLang and vLLM learn to drop a request."""

    async def cancel_a_call():
        connections = asyncio.Queue()
        async with await asyncio.start_server(lambda *pair: connections.put_nowait(pair), "127.0.0.1", 0) as silent:
            url = f"http://127.0.0.1:{silent.sockets[0].getsockname()[1]}"
            async with Endpoint(url, key="", key_name="", concurrency=1, retries=9, use_proxy=False) as endpoint:
                call = asyncio.create_task(endpoint.call("/generate", {"a": 1}))
                reader, writer = await connections.get()
                await reader.readuntil(b"}")
                call.cancel()
                assert await asyncio.wait_for(reader.read(), 20) == b""
                writer.close()

    asyncio.run(cancel_a_call())


def test_a_failing_engine_gives_500_and_fails_the_health_check(client, http, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("caspo.engines.embedded.engine.EmbeddedEngine.generate", lambda *_: 1 / 0)
        with pytest.raises(openai.InternalServerError, match="log has the cause"):
            ask(client)
        with pytest.raises(openai.APIError, match="log has the cause"):
            list(ask(client, stream=True))
        eventually(lambda: http.get("/health").status_code == 503)
    eventually(lambda: http.get("/health").is_success)


@pytest.fixture(scope="module")
def bounded(tiny_model, tiny_codec, tmp_path_factory):
    """A server with a key, whose model is calibrated for greedy alone and is never sure enough."""
    folder = shutil.copytree(tiny_model, tmp_path_factory.mktemp("bounded") / "model")
    settings = answering_settings("greedy", recipe_for(str(folder), SETTINGS))
    greedy = Validated(settings=settings, recalibration=Recalibration(), outcomes=[(0.999, True)] * 60)
    probe = encoded_probe([0.0] * len(tiny_codec.tokenizer))
    calibration = Calibration(probe=probe, steps=BY_SCORE_ALONE, whole=BY_SCORE_ALONE, strategies={"greedy": greedy})
    (folder / CALIBRATION).write_text(calibration.model_dump_json())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CASPO_API_KEY", "secret")
        with serving(folder, *SETTINGS, "search.max_error=0.1", strategy="greedy") as running:
            patch.undo()
            yield client_of(running, "secret")


def test_a_server_with_a_key_wants_it(bounded):
    for call in (ask, lambda client: client.models.list()):
        with pytest.raises(openai.AuthenticationError):
            call(bounded.with_options(api_key="secre"))
    assert bounded.models.list(extra_headers={"host": "caspo.example.com"}).data


def test_an_abstention_gives_nothing_of_its_solution(bounded):
    reply, chunks = ask(bounded, max_tokens=4096), list(ask(bounded, stream=True))
    assert reply.choices[0].message.content == reply.choices[0].message.refusal == ABSTENTION
    assert "".join(each.choices[0].delta.content or "" for each in chunks) == ABSTENTION
    for ours in (reply.caspo, chunks[-1].caspo):
        assert (ours["abstained"], ours["answer"], ours["steps"], ours["max_error"]) == (True, None, [], 0.1)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"strategy": "cat"}, "not calibrated for cat"),
        ({"max_tokens": 5}, "another evaluate.max_tokens"),
        ({"messages": [SYSTEM, *QUESTION]}, "--calibrated-on-chats"),
        ({"messages": [*QUESTION, {"role": "assistant", "content": "9"}, *QUESTION]}, "--calibrated-on-chats"),
    ],
)
def test_a_request_cannot_void_the_bound(bounded, body, cause):
    with pytest.raises(openai.BadRequestError, match=cause):
        ask(bounded, **body)


def test_a_server_that_could_not_keep_its_bound_does_not_start(caspo, tiny_model):
    status, output, error = caspo("serve", "--model", tiny_model, "--port", 0, "--set", "search.max_error=0.1")
    assert (status, output) == (2, "") and "caspo calibrate" in error
