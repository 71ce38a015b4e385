import asyncio
import logging
import threading
import traceback

import pytest

from caspo.core.errors import CaspoError
from caspo.engines import endpoint
from caspo.engines.openai import connect
from caspo.recipe.critic import JudgeSettings
from tests.judge import HANG_UP, SILENCE, completion, judge_server

KEY = "sk-test-0123456789abcdef"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("CASPO_JUDGE_API_KEY", KEY + "\n")  # as a mounted secret often ends
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with judge_server(lambda body: completion("re: " + body["messages"][0]["content"])) as server:
        yield server


@pytest.fixture
def delays(monkeypatch):
    """The pauses between tries, which are recorded and not taken."""
    taken, sleep = [], asyncio.sleep

    async def record(seconds):
        taken.extend([seconds] * bool(seconds))
        await sleep(0)

    monkeypatch.setattr(asyncio, "sleep", record)
    return taken


def replies(server, *questions, **settings):
    async def run():
        url = f"http://127.0.0.1:{server.server_port}/v1/"
        async with connect(JudgeSettings(url=url, model="judge", **settings)) as chat:
            return await asyncio.gather(*(chat.reply([{"role": "user", "content": text}], 7) for text in questions))

    return asyncio.run(run())


def ask(server, *questions, **settings):
    return [reply and reply.text for reply in replies(server, *questions, **settings)]


def test_it_asks_greedily_with_the_key_from_the_environment(server, monkeypatch):
    assert ask(server, "½ ≠ {x}") == ["re: ½ ≠ {x}"]
    (seen,) = server.seen
    assert (seen.path, seen.key) == ("/v1/chat/completions", f"Bearer {KEY}")
    messages = [{"role": "user", "content": "½ ≠ {x}"}]
    assert seen.body == {"model": "judge", "messages": messages, "max_tokens": 7, "temperature": 0}
    monkeypatch.delenv("CASPO_JUDGE_API_KEY")
    ask(server, "open")
    assert server.seen[-1].key is None


def test_concurrency_is_reached_and_never_passed(server):
    together, answered, in_flight, echo = threading.Barrier(3, timeout=30), [], [], server.answer

    def answer(body):
        together.wait()
        in_flight.append(len(server.seen) - len(answered))
        answered.append(body)
        return echo(body)

    server.answer = answer
    questions = [str(number) for number in range(30)]
    assert ask(server, *questions, concurrency=3) == ["re: " + question for question in questions]
    assert max(in_flight) == 3


def test_it_backs_off_while_the_server_is_busy_or_away(server, delays):
    server.script = [(429, "slow down"), (500, "oops"), HANG_UP, (503, "<html>"), (429, "", ("Retry-After", 77))]
    assert ask(server, "q") == ["re: q"]
    assert delays == [*(pytest.approx(delay, rel=0.26) for delay in (0.5, 1, 2, 4)), 77]


@pytest.mark.parametrize("retries", [0, 12])
def test_it_gives_up_after_its_retries(server, delays, retries):
    server.answer = lambda _: (502, "bad gateway")
    with pytest.raises(CaspoError, match=f"no answer in {retries + 1} tries .502 bad gateway"):
        ask(server, "q", retries=retries)
    assert len(server.seen) == retries + 1
    assert max(delays, default=0) <= 1.25 * endpoint.LONGEST_DELAY


def test_a_silent_server_is_not_waited_on_for_ever(server, delays, monkeypatch):
    monkeypatch.setattr(endpoint, "PATIENCE", 0.2)
    monkeypatch.setattr(endpoint, "PATIENCE_PER_TOKEN", 0)
    server.answer = lambda _: SILENCE
    with pytest.raises(CaspoError, match=r"2 tries \(ReadTimeout"):
        ask(server, "q")


@pytest.mark.parametrize(
    "refusal",
    [
        (400, {"error": {"message": "Too many tokens.", "code": "context_length_exceeded"}}),
        (400, {"error": {"message": "This model's maximum context length is 4096 tokens."}}),
        (400, {"message": "Input length (5000 tokens) exceeds the maximum allowed length (4090 tokens)."}),
        (400, {"error": {"message": "the request exceeds the available context size"}}),
        (413, "Payload Too Large"),
    ],
)
def test_a_prompt_that_is_too_long_gives_none(server, refusal):
    server.script = [refusal]
    assert ask(server, "long", "short", concurrency=1) == [None, "re: short"]


def test_a_reply_without_content_is_empty(server):
    server.script = [completion(None)]
    assert ask(server, "q") == [""]


def test_a_reply_says_whether_it_was_cut_off(server):
    server.script = [completion("Let me", "length"), completion("Done.")]
    assert [reply.cut_off for reply in replies(server, "a", "b", concurrency=1)] == [True, False]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((400, {"error": "unknown field"}), "400.*unknown field"),
        ((404, {"error": "no such model"}), r"no such model.*critic\.judge\.model"),
        ((307, "", ("Location", "/elsewhere")), "307"),
        ((401, "no"), "Set CASPO_JUDGE_API_KEY"),
        ((200, "<html>"), "did not answer in JSON"),
        ((200, {"choices": []}), "did not answer with a chat completion"),
    ],
)
def test_other_faults_stop_at_once_with_a_remedy(server, answer, message):
    server.script = [answer]
    with pytest.raises(CaspoError, match=message):
        ask(server, "q")
    assert len(server.seen) == 1


@pytest.mark.parametrize(("status", "suffix"), [(400, ""), (401, ""), (429, ""), (500, ""), (200, "\nx"), (200, "é")])
def test_the_key_is_in_no_error_or_log(server, delays, caplog, monkeypatch, status, suffix):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("CASPO_JUDGE_API_KEY", KEY + suffix)
    server.answer = lambda _: (status, {"error": f"{KEY} is wrong " + "." * 445 + KEY * 3})
    with pytest.raises(CaspoError) as caught:
        ask(server, "q", retries=1)
    assert KEY[:10] not in "".join(traceback.format_exception(caught.value)) + caplog.text
