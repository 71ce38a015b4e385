"""A model's tokenizer, chat template and end tokens."""

import json
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from caspo.core.errors import CaspoError
from caspo.core.records import Messages
from caspo.models.architecture import completed_config, context_of


def _settings_file(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def model_config(folder: Path) -> dict[str, Any]:
    return completed_config(folder)


def context_length(folder: Path) -> int:
    return context_of(model_config(folder))


class Codec:
    def __init__(self, folder: Path) -> None:
        from transformers import CONFIG_MAPPING, AutoTokenizer

        if "auto_map" in (config := model_config(folder)) and config.get("model_type") not in CONFIG_MAPPING:
            raise CaspoError(f"{folder} needs code of its own, which is never run. Use a model that transformers has.")
        self.folder = folder
        self.tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        special = [token.content for token in self.tokenizer.added_tokens_decoder.values() if token.special]
        self._special = re.compile("|".join(map(re.escape, special)) or "(?!)")

    @cached_property
    def context_length(self) -> int:
        return context_length(self.folder)

    @cached_property
    def end_id(self) -> int:
        """The token that closes an assistant's turn, which is how a finished solution should end."""
        if self.tokenizer.chat_template:
            turn = self._render([{"role": "user", "content": "?"}, {"role": "assistant", "content": "\0"}], False)
            if closing := self._special.search(turn.partition("\0")[2]):
                return int(self.tokenizer.convert_tokens_to_ids(closing[0]))
        if self.tokenizer.eos_token_id is None:
            raise CaspoError(f"{self.folder}: the tokenizer has no end token. Set eos_token in tokenizer_config.json.")
        return int(self.tokenizer.eos_token_id)

    @cached_property
    def end_ids(self) -> frozenset[int]:
        """Every token that any of the model's files calls an end: they often disagree."""
        found = [self.end_id, self.tokenizer.eos_token_id]
        for name in ("config.json", "generation_config.json"):
            value = _settings_file(self.folder / name).get("eos_token_id")
            found += value if isinstance(value, list) else [value]
        return frozenset(token for token in found if token is not None)

    def encode(self, text: str) -> list[int]:
        """Plain text: it gains no BOS, and the spelling of a control token does not become that token."""
        return list(self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True))

    def decode(self, token_ids: list[int]) -> str:
        return "".join(self.pieces(token_ids))

    def pieces(self, token_ids: list[int]) -> list[str]:
        """Each token's text. A control token is empty, and so is one that ends inside a character."""
        from tokenizers.decoders import DecodeStream

        stream, backend = DecodeStream(skip_special_tokens=True), self.tokenizer.backend_tokenizer
        return [stream.step(backend, token) or "" for token in token_ids]

    def chat_ids(self, messages: Messages) -> list[int]:
        """The prompt for the assistant's next turn. Only the template can contribute control tokens."""
        if not self.tokenizer.chat_template:
            text = "".join(message["content"] + "\n\n" for message in messages)
            return list(self.tokenizer.encode(text, split_special_tokens=True))
        if len(messages) > 1 and messages[0]["role"] == "system" and not self._takes_a_system_turn:
            system, first, *rest = messages
            messages = [first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest]
        if not any(self._special.search(message["content"]) for message in messages):
            return self._encode_markup(self._render(messages, True))
        marked = [{**message, "content": f"\0{number}\0"} for number, message in enumerate(messages)]
        opening, *frame = self._render(marked, True).split("\0")  # a template may move a turn, or leave one out
        ids = self._encode_markup(opening)
        for number, markup in zip(frame[::2], frame[1::2], strict=True):
            ids += self.encode(messages[int(number)]["content"]) + self._encode_markup(markup)
        return ids

    def _render(self, messages: Messages, open_turn: bool) -> str:
        from jinja2 import TemplateError

        try:
            return str(self.tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=open_turn))
        except TemplateError as error:
            roles = ", ".join(message["role"] for message in messages)
            raise CaspoError(f"The chat template of {self.folder} refuses the turns {roles}: {error}") from None

    @cached_property
    def _takes_a_system_turn(self) -> bool:
        """Some templates refuse one, and some leave it out."""
        try:
            return "\0" in self._render([{"role": "system", "content": "\0"}, {"role": "user", "content": "?"}], True)
        except CaspoError:
            return False

    def _encode_markup(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=False))
