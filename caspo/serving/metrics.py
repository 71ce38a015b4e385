"""The server's Prometheus metrics. No label takes its value from a request's own text."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from caspo.inference.answering import Answer
from caspo.inference.strategies.strategy import short_name
from caspo.serving.following import ServedModel

SECONDS = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600)
TENTHS = tuple(tenth / 10 for tenth in range(1, 11))


class Metrics:
    def __init__(self, served: ServedModel) -> None:
        self._served, self._registry = served, (registry := CollectorRegistry())
        ProcessCollector(registry=registry)
        self.requests = Counter("caspo_requests", "Chat requests that have ended.", ["status"], registry=registry)
        self.in_flight = Gauge("caspo_requests_in_flight", "Being answered, or waiting.", registry=registry)
        self._answers = Counter("caspo_answers", "Replies.", ["strategy", "outcome"], registry=registry)
        self._tokens = Counter("caspo_tokens", "Of replies, on every path.", ["kind"], registry=registry)
        self._seconds = Histogram("caspo_answer_seconds", "With the wait.", buckets=SECONDS, registry=registry)
        self._confidence = Histogram("caspo_confidence", "Of answers.", buckets=TENTHS, registry=registry)
        self._model = Gauge("caspo_model_info", "The version in service.", ["model"], registry=registry)
        self._up_to_date = Gauge("caspo_model_up_to_date", "Whether the alias names it.", registry=registry)

    def record(self, answer: Answer, prompt_tokens: int, seconds: float) -> None:
        outcome = "abstained" if answer.abstained else "unanswered" if answer.answer is None else "answered"
        self._answers.labels(short_name(answer.strategy), outcome).inc()
        self._tokens.labels("prompt").inc(prompt_tokens)
        self._tokens.labels("generated").inc(answer.generated_tokens)
        self._seconds.observe(seconds)
        self._confidence.observe(answer.confidence)

    def text(self) -> bytes:
        self._model.clear()
        self._model.labels(self._served.current.name).set(1)
        self._up_to_date.set(self._served.up_to_date)
        return generate_latest(self._registry)
