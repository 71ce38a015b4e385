"""A model's tokenizer, chat template and end tokens."""

import inspect
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from caspo.core.errors import CaspoError
from caspo.core.records import Messages
from caspo.core.thinking import STYLES, TAG, Style, last_tag
from caspo.models.architecture import completed_config, context_of
from caspo.models.ends import GENERATION_CONFIG, TRAINED_END, declared_ends, known_end

Options = Mapping[str, Any]  # for the chat template
_QUESTION = [{"role": "user", "content": "?"}]
_THINKING_OFF = ({"enable_thinking": False}, {"thinking": False}, {"reasoning_effort": "none"})
_LONGEST_TAG = 32  # tokens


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
        self._opens_its_own: dict[str, bool] = {}  # by the options

    @cached_property
    def context_length(self) -> int:
        return context_length(self.folder)

    @cached_property
    def _template(self) -> str:
        return str(self.tokenizer.get_chat_template()) if self.tokenizer.chat_template else ""

    @cached_property
    def style(self) -> Style | None:
        """How the model marks its thinking, if its template or its vocabulary shows that."""
        added = self.tokenizer.get_added_vocab()
        return next((style for source in (self._template, added) for style in STYLES if style.sign in source), None)

    @cached_property
    def _tag_tokens(self) -> dict[int, str]:
        """The control tokens that are part of those marks."""
        names = self._special.findall(self.style.opening + self.style.closing) if self.style else []
        return {self.tokenizer.convert_tokens_to_ids(name): name for name in names}

    @cached_property
    def _turn_end(self) -> int | None:
        """The token with which the template closes an assistant's turn."""
        if not self._template:
            return None
        turn = self._render([*_QUESTION, {"role": "assistant", "content": "\0"}], False, {})
        closing = self.tokenizer.convert_tokens_to_ids(self._special.findall(turn.partition("\0")[2]))
        return next((token for token in closing if token not in self._tag_tokens), None)

    @cached_property
    def _declared_ends(self) -> list[int]:
        files = (_settings_file(self.folder / name) for name in (GENERATION_CONFIG, "config.json"))
        return declared_ends(*files, model_config(self.folder))

    @cached_property
    def end_id(self) -> int:
        """The token with which a finished solution should end."""
        if (trained := _settings_file(self.folder / GENERATION_CONFIG).get(TRAINED_END)) in self._declared_ends:
            return int(trained)
        declared = [token for token in self._declared_ends if token in self.tokenizer.added_tokens_decoder]
        if (end := known_end(declared, self._turn_end, self.tokenizer.eos_token_id)) is None:
            raise CaspoError(f"{self.folder}: the tokenizer has no end token. Set eos_token in tokenizer_config.json.")
        return end

    @cached_property
    def end_ids(self) -> frozenset[int]:
        """Every token that any of the model's files calls an end: they often disagree."""
        found = [self.end_id, self._turn_end, self.tokenizer.eos_token_id, *self._declared_ends]
        return frozenset(token for token in found if token is not None)

    @cached_property
    def ending(self) -> list[int]:
        """What follows the last word of a solution that is written for the model."""
        return [*self._encode_markup(self.style.reply_closing if self.style else ""), self.end_id]

    def encode(self, text: str) -> list[int]:
        """Plain text: it gains no BOS, and the spelling of a control token does not become that token."""
        return list(self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True))

    def encode_turn(self, text: str) -> list[int]:
        """As `encode`, but the model's own thinking tags become its tokens for them."""
        return self.tokens_of_turn(text)[0]

    def tokens_of_turn(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        """The ids of `encode_turn`, and where each token lies in the text."""
        own = set(self._tag_tokens.values())
        tags = [tag for tag in TAG.finditer(text) if (names := set(self._special.findall(tag[0]))) and names <= own]
        cuts = [0, *(cut for tag in tags for cut in tag.span()), len(text)]  # plain text and tags take turns
        ids, offsets = [], []
        for number, (start, end) in enumerate(pairwise(cuts)):
            part = self.tokenizer(
                text[start:end],
                add_special_tokens=False,
                split_special_tokens=number % 2 == 0,
                return_offsets_mapping=True,
            )
            ids += part["input_ids"]
            offsets += [(start + first, start + last) for first, last in part["offset_mapping"]]
        return ids, offsets

    def decode(self, token_ids: list[int]) -> str:
        return "".join(self.pieces(token_ids))

    def pieces(self, token_ids: list[int], start: int = 0, opened: str = "") -> list[str]:
        """Each token's text, from `start` on. A token that ends inside a character is empty.

        So is a control token, unless it marks thinking. A solution's first piece begins with the tag that its prompt
        `opened`, so that the solution's text shows by itself where its reply starts.
        """
        from tokenizers.decoders import DecodeStream

        stream, backend = DecodeStream(skip_special_tokens=True), self.tokenizer.backend_tokenizer
        first = next((at for at in reversed(range(start)) if self._is_whole_text(token_ids[at])), 0)
        tags = self._tag_tokens
        pieces = [stream.step(backend, token) or tags.get(token, "") for token in token_ids[first:]]
        if pieces and not start:
            pieces[0] = opened + pieces[0]
        return pieces[start - first :]

    def _is_whole_text(self, token: int) -> bool:
        """If so, the text of the tokens after it does not depend on those before it."""
        text = self.tokenizer.backend_tokenizer.decode([token], skip_special_tokens=True)
        return bool(text) and "\ufffd" not in text

    def final_tag(self, prompt_ids: list[int]) -> re.Match[str] | None:
        """The tag with which a prompt ends, if it opens the thinking or has closed it already."""
        text = self.tokenizer.backend_tokenizer.decode(prompt_ids[-_LONGEST_TAG:], skip_special_tokens=False)
        tag = last_tag(text)
        return tag if tag and not text[tag.end() :].strip() else None

    def opened_by(self, prompt_ids: list[int]) -> str:
        """The end of a prompt that opens the thinking, from its tag on. Empty for any other prompt."""
        tag = self.final_tag(prompt_ids)
        return tag.string[tag.start() :] if tag and tag["opens"] else ""

    def opens_its_own_thinking(self, options: Options) -> bool:
        """Whether it is meant to, after a prompt that ends in no tag."""
        if (key := repr(options)) not in self._opens_its_own:
            self._opens_its_own[key] = self._template_expects_thinking(options)
        return self._opens_its_own[key]

    def _template_expects_thinking(self, options: Options) -> bool:
        """It writes tags even for a plain reply, or tells the model of them, or has a switch that is not off."""
        if not (self.style and self._template):
            return False
        if TAG.search(self._render([*_QUESTION, {"role": "assistant", "content": "!"}], False, options)):
            return True
        prompt = self._render(_QUESTION, True, options)
        for off in _THINKING_OFF:
            with suppress(CaspoError):  # the template has no such value
                if self._render(_QUESTION, True, {**options, **off}) != prompt:
                    return True
        return False

    def check_options(self, options: Options, key: str = "chat_template_kwargs") -> None:
        """A template passes over a name that it does not know, and some names are arguments of the renderer."""
        for name in options:
            reserved = name == "messages" or name in inspect.signature(self.tokenizer.apply_chat_template).parameters
            if reserved or not re.search(rf"\b{re.escape(name)}\b", self._template):
                raise CaspoError(
                    f"{key}.{name} is not an option of the chat template of {self.folder}. "
                    "Check its spelling, or set it to null."
                )

    def chat_ids(self, messages: Messages, options: Options | None = None) -> list[int]:
        """The prompt for the assistant's next turn. Only the template can contribute control tokens."""
        self.check_options(options := options or {})
        if not self._template:
            text = "".join(message["content"] + "\n\n" for message in messages)
            return list(self.tokenizer.encode(text, split_special_tokens=True))
        if len(messages) > 1 and messages[0]["role"] == "system" and not self._takes_a_system_turn:
            system, first, *rest = messages
            messages = [first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest]
        if not any(self._special.search(message["content"]) for message in messages):
            return self._encode_markup(self._render(messages, True, options))
        marked = [{**message, "content": f"\0{number}\0"} for number, message in enumerate(messages)]
        # A template may move a turn, or leave one out.
        opening, *frame = self._render(marked, True, options).split("\0")
        ids = self._encode_markup(opening)
        for number, markup in zip(frame[::2], frame[1::2], strict=True):
            ids += self.encode(messages[int(number)]["content"]) + self._encode_markup(markup)
        return ids

    def _render(self, messages: Messages, open_turn: bool, options: Options) -> str:
        from jinja2 import TemplateError

        try:
            return str(
                self.tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=open_turn, **options)
            )
        except (TemplateError, TypeError) as error:
            roles = ", ".join(message["role"] for message in messages)
            given = f" with the options {json.dumps(options)}" if options else ""
            raise CaspoError(f"The chat template of {self.folder} refuses the turns {roles}{given}: {error}") from None

    @cached_property
    def _takes_a_system_turn(self) -> bool:
        """Some templates refuse one, and some leave it out."""
        try:
            return "\0" in self._render([{"role": "system", "content": "\0"}, *_QUESTION], True, {})
        except CaspoError:
            return False

    def _encode_markup(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=False))
