"""Continuous batching: sequences join and leave between decode steps."""

import random
from abc import ABC, abstractmethod
from collections import deque
from dataclasses import dataclass, field, replace
from typing import Protocol

import torch
from torch import Tensor

from caspo.core.records import Finish, Trace
from caspo.engines.embedded.measuring import traces_of
from caspo.engines.embedded.sampling import draw
from caspo.engines.probe import load_probe, scores_of
from caspo.engines.protocol import Request
from caspo.models.codec import Codec

PREFILL_TOKENS = 2048  # per forward pass
HOST_LOGITS_AT_ONCE = 400_000  # a CPU keeps so many in its cache through all the passes that draw and measure


@dataclass(eq=False)
class Sequence:
    request: Request
    limit: int  # tokens to generate at most
    trace: Trace = field(default_factory=Trace)
    cached_tokens: int | None = None
    finish: Finish | None = None

    def __post_init__(self) -> None:
        self.tokens = list(self.request.prompt_ids)
        self.random = random.Random(self.request.seed)


class Model(Protocol):
    """What the engine needs of either path's runner."""

    device: torch.device
    output_weight: Tensor

    def logits(self, tokens: list[int], last: int) -> Tensor:
        """The logits at the `last` positions of one sequence, leaving the running ones alone."""
        ...


class Batch(ABC):
    """Draws, measures and ends sequences. A subclass for each path decides which of them share a forward pass."""

    def __init__(self, runner: Model, codec: Codec, max_sequences: int) -> None:
        self.runner, self.codec, self.max_sequences = runner, codec, max_sequences
        self.waiting: deque[Sequence] = deque()
        self.show_scores()

    @abstractmethod
    def clear(self) -> None:
        """Forgets all that earlier sequences left. None may be running."""

    @abstractmethod
    def step(self) -> list[Sequence]:
        """Generates one token for as many sequences as can share a pass, and returns those that finished."""

    @abstractmethod
    def _release(self, sequence: Sequence) -> None:
        """Frees its row, if it has one."""

    def add(self, sequence: Sequence) -> None:
        self.waiting.append(sequence)

    def drop(self, sequence: Sequence) -> None:
        """Between steps, for a sequence that nobody waits for any more."""
        sequence.finish = "stop"
        if sequence in self.waiting:
            self.waiting.remove(sequence)
        else:
            with torch.inference_mode():
                self._release(sequence)

    def show_scores(self) -> None:
        """From now on a trace's scores are those of the probe in the model's folder, if it has one."""
        self.probe, _ = load_probe(self.codec.folder, self.runner.device)
        self.basis: Tensor | None = None

    def show_states(self, basis: Tensor) -> None:
        """From now on a trace's scores are the logits times `basis`."""
        self.basis = basis

    def _states(self, logits: Tensor) -> Tensor | None:
        """For a whole pass at once, since each block would read all of the basis."""
        return None if self.basis is None else scores_of(logits, self.basis)

    def _extend(self, running: list[Sequence], logits: Tensor, rows: list[int]) -> None:
        """Gives each sequence a token, from its row of the logits."""
        states = self._states(logits)
        size = max(HOST_LOGITS_AT_ONCE // logits.shape[1], 1) if logits.is_cpu else len(running)
        for first in range(0, len(running), size):
            own = torch.tensor(rows[first : first + size], device=logits.device)
            block = logits.index_select(0, own).float()
            self._extend_block(running[first : first + size], block, None if states is None else states[own])

    def _extend_block(self, running: list[Sequence], logits: Tensor, states: Tensor | None) -> None:
        chosen = draw(logits, [each.request for each in running], [each.random.random() for each in running])
        if states is None:
            drawn = traces_of(logits, chosen, self.probe)
        else:
            drawn = replace(traces_of(logits, chosen), scores=list(states.cpu()))
        for index, sequence in enumerate(running):
            for name, column in vars(sequence.trace).items():
                column += getattr(drawn, name)[index : index + 1]
            sequence.tokens.append(drawn.token_ids[index])
            sequence.finish = self._finish(sequence)

    def _finish(self, sequence: Sequence) -> Finish | None:
        generated, stop = sequence.trace.token_ids, sequence.request.stop
        if generated[-1] in self.codec.end_ids:
            return "end"
        if stop:
            recent = generated[-max(len(text.encode()) for text in stop) - 1 :]
            tail = self.codec.tokenizer.decode(recent, skip_special_tokens=True)
            if any(text in tail for text in stop):
                return "stop"
        return "length" if len(generated) >= sequence.limit else None
