"""A process reward model (PRM) as the critic: the first step that it scores under a threshold is wrong."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, PositiveInt

from caspo.core.errors import CaspoError
from caspo.core.progress import progress
from caspo.core.thinking import untagged
from caspo.critics.cases import Case
from caspo.critics.critic import OwnModel
from caspo.critics.text import TextCritic
from caspo.models.codec import Codec, model_config
from caspo.models.folders import model_folder
from caspo.recipe.base import Location, Settings, Share
from caspo.recipe.engine import EngineSettings

Marked = tuple[list[int], list[int]]  # a case's token ids, and the position of each step's tag among them


class PrmOptions(Settings):
    model: Location = "Qwen/Qwen2.5-Math-PRM-7B"
    convention: Literal["qwen", "math-shepherd"] = "qwen"
    threshold: Share = 0.5
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"  # auto: bfloat16 on CUDA, else float32
    device: Literal["auto", "cpu", "cuda", "mps"] = Field("auto", exclude=True)
    batch_tokens: PositiveInt = Field(16_384, exclude=True)  # in one forward pass, with the padding


def _tensor(folder: Path, name: str) -> Any:
    from safetensors import safe_open

    for file in sorted(folder.glob("*.safetensors")):
        with safe_open(file, "pt") as tensors:
            if name in tensors.keys():  # noqa: SIM118 (it is no dict)
                return tensors.get_tensor(name).float()
    raise CaspoError(f"The PRM in {folder} has no weight {name}. Check critic.options.model and its convention.")


@dataclass(frozen=True)
class Qwen:
    """A chat whose reply has <extra_0> after each step. A head of two layers reads that token: bad, then good."""

    codec: Codec
    ARCHITECTURE = "Qwen2ForProcessRewardModel"
    SYSTEM = "Please reason step by step, and put your final answer within \\boxed{}."

    def mark(self, case: Case) -> Marked:
        tag = self.codec.tokenizer.backend_tokenizer.token_to_id("<extra_0>")
        if tag is None:
            raise CaspoError(f"The tokenizer in {self.codec.folder} has no <extra_0>, which marks this PRM's steps.")
        turns = [{"role": "system", "content": self.SYSTEM}, {"role": "user", "content": case.problem.question}]
        ids, positions = self.codec.chat_ids(turns), []
        for step in case.steps:
            ids += [*self.codec.encode(untagged(step).strip()), tag]
            positions.append(len(ids) - 1)
        return ids, positions

    def head(self) -> list[tuple[Any, Any]]:
        folder = self.codec.folder
        return [(_tensor(folder, f"score.{at}.weight"), _tensor(folder, f"score.{at}.bias")) for at in (0, 2)]


@dataclass(frozen=True)
class MathShepherd:
    """The question, then lines of `Step 1: ... ки`. At each tag a language model chooses between `-` and `+`."""

    codec: Codec

    def mark(self, case: Case) -> Marked:
        text, ends = case.problem.question, list[int]()
        for number, step in enumerate(case.steps, 1):
            unnumbered = re.sub(r"^Step \d+:\s*", "", untagged(step).strip())
            text += ("\n" if ends else " ") + f"Step {number}: {unnumbered} ки"
            ends.append(len(text) - 1)
        encoding = self.codec.tokenizer(text, split_special_tokens=True, verbose=False)
        return list(encoding["input_ids"]), [encoding.char_to_token(end) for end in ends]

    def head(self) -> list[tuple[Any, Any]]:
        folder, signs = self.codec.folder, self.codec.encode("- +")
        if len(signs) != 2:
            raise CaspoError(f"The tokenizer in {folder} is not Math-Shepherd's: `-` and `+` are not one token each.")
        name = "model.embed_tokens.weight" if model_config(folder).get("tie_word_embeddings") else "lm_head.weight"
        rows = _tensor(folder, name)[signs]
        return [(rows, rows.new_zeros(2))]


def _only_our_tags(marked: Marked, codec: Codec) -> Marked:
    """A tag in the question or a step is spelt out letter by letter, so that the model does not take it for one."""
    original, ours = marked[0], set(marked[1])
    tag = original[marked[1][0]]
    letters = codec.tokenizer.convert_tokens_to_ids(list(codec.tokenizer.convert_ids_to_tokens(tag)))
    ids: list[int] = []
    positions = []
    for position, token in enumerate(original):
        if position in ours:
            positions.append(len(ids))
        ids += letters if token == tag and position not in ours else [token]
    return ids, positions


def _batches(lengths: dict[int, int], tokens: int) -> Iterator[list[int]]:
    """The longest first, so that a batch has little padding and a lack of memory shows at once."""
    waiting = sorted(lengths, key=lengths.__getitem__, reverse=True)
    while waiting:
        size = max(tokens // lengths[waiting[0]], 1)
        yield waiting[:size]
        waiting = waiting[size:]


def _backbone(folder: Path, dtype: str) -> Any:
    """The transformer alone, by transformers' own code. The model's repository has code for its head, never run."""
    from transformers import AutoModel
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    logging.disable_progress_bar()
    logging.set_verbosity_error()  # it would call the head's weights unexpected
    try:
        model, report = AutoModel.from_pretrained(
            folder, dtype=dtype, use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
    finally:
        logging.set_verbosity(verbosity)
    if missing := report["missing_keys"]:
        raise CaspoError(f"The PRM in {folder} has no weight {min(missing)}. Fetch or save it again.")
    return model


class RewardModel:
    def __init__(self, options: PrmOptions) -> None:
        from caspo.models.devices import pick_device

        self.options, self.device = options, pick_device(options.device)
        self.codec = Codec(model_folder(options.model))
        self.convention = Qwen(self.codec) if options.convention == "qwen" else MathShepherd(self.codec)
        self.head = [(weight.to(self.device), bias.to(self.device)) for weight, bias in self.convention.head()]
        automatic = "bfloat16" if self.device.type == "cuda" else "float32"
        dtype = automatic if options.dtype == "auto" else options.dtype
        self.backbone = _backbone(self.codec.folder, dtype).to(self.device)

    def _fitting(self, case: Case) -> Marked:
        """Up to the last step that fits in the context. No score depends on what comes after its step."""
        ids, positions = _only_our_tags(self.convention.mark(case), self.codec)
        positions = [position for position in positions if position < self.codec.context_length]
        return ids[: positions[-1] + 1] if positions else [], positions

    def _forward(self, batch: list[Marked]) -> list[list[float]]:
        import torch

        width = max(len(ids) for ids, _ in batch)
        # Attention is causal, so padding on the right needs no mask.
        padded = torch.tensor([ids + [0] * (width - len(ids)) for ids, _ in batch], device=self.device)
        with torch.inference_mode():
            hidden = self.backbone(padded, use_cache=False).last_hidden_state
            values = torch.cat([row[positions] for row, (_, positions) in zip(hidden, batch, strict=True)]).float()
            for layer, (weight, bias) in enumerate(self.head):
                values = torch.nn.functional.linear(values.relu() if layer else values, weight, bias)
            good = values.softmax(-1)[:, 1].cpu()
        return [part.tolist() for part in good.split([len(positions) for _, positions in batch])]

    def scores(self, cases: list[Case], title: str) -> list[list[float]]:
        """Each step's probability of being good. Steps beyond the model's context have none."""
        marked = [self._fitting(case) for case in cases]
        lengths = {number: len(ids) for number, (ids, _) in enumerate(marked) if ids}
        found: dict[int, list[float]] = {}
        with progress(title, len(lengths)) as advance:
            for batch in _batches(lengths, self.options.batch_tokens):
                for number, scores in zip(batch, self._forward([marked[each] for each in batch]), strict=True):
                    if any(map(math.isnan, scores)):
                        problem = cases[number].problem.id
                        raise CaspoError(f"The PRM scored problem {problem} as NaN. Try critic.options.dtype=float32.")
                    found[number] = scores
                    advance()
        return [found.get(number, []) for number in range(len(cases))]


class PrmCritic(TextCritic):
    Options = PrmOptions
    options: PrmOptions
    remedy = "The solutions do not fit in its context: shorten the problems, or lower generate.max_tokens"

    def own_model(self) -> OwnModel:
        engine = EngineSettings(kind="transformers", device=self.options.device, dtype=self.options.dtype)
        return OwnModel(self.options.model, engine)

    def check(self) -> None:
        model, convention = self.options.model, self.options.convention
        folder = model_folder(model, weights=False)
        if (Qwen.ARCHITECTURE in (model_config(folder).get("architectures") or [])) != (convention == "qwen"):
            raise CaspoError(
                f"{model} does not suit critic.options.convention={convention}. "
                f"`qwen` is for a {Qwen.ARCHITECTURE}, and `math-shepherd` for a language model trained that way."
            )
        if any(folder.glob("pytorch_model*")) and not any(folder.glob("*.safetensors*")):
            raise CaspoError(f"{model} has only pickled weights, which are not loaded. Convert them to safetensors.")

    def description(self, code: Callable[[str], str]) -> str:
        return (
            f"A step is `wrong` if the process reward model {code(self.options.model)} scored it under "
            f"{self.options.threshold}. Corrections are the policy's own steps."
        )

    @contextmanager
    def loaded(self) -> Iterator[None]:
        self._model = RewardModel(self.options)
        try:
            yield
        finally:
            del self._model

    async def label_all(self, cases: list[Case], title: str) -> list[Any]:
        return [
            [score >= self.options.threshold for score in scores] + [None] * (len(case.steps) - len(scores))
            for case, scores in zip(cases, self._model.scores(cases, title), strict=True)
        ]
