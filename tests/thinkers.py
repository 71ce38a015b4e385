"""The tiny tokenizer under real chat templates, which TRL ships, with each family's control tokens."""

import json
from copy import deepcopy
from importlib.util import find_spec
from pathlib import Path

from tests.tiny import tokenizer

TEMPLATES = Path(find_spec("trl").origin).parent / "chat_templates"
CHATML = ["<|im_end|>", "<|im_start|>"]
# By template: its control tokens, of which the first ends a turn, and the options that make the model think.
FAMILIES = {
    "qwen3": (CHATML, {}),
    "qwen3_5_think": ([*CHATML, "<think>", "</think>"], {}),
    "deepseek_r1_distill": (["<｜end▁of▁sentence｜>", "<｜User｜>", "<｜Assistant｜>"], {}),
    "gptoss": (["<|return|>", "<|start|>", "<|end|>", "<|channel|>", "<|message|>"], {}),
    "gemma4_v10": (["<turn|>", "<|turn>", "<|channel>", "<channel|>", "<|think|>"], {"enable_thinking": True}),
    "mistral_medium_3_5": (["</s>", "[INST]", "[/INST]", "[THINK]", "[/THINK]"], {"reasoning_effort": "high"}),
    "inkling": (
        [
            "<|content_model_end_sampling|>",
            "<|end_message|>",
            "<|message_model|>",
            "<|content_thinking|>",
            "<|content_text|>",
        ],
        {},
    ),
}
OTHERS = {"qwen2_5_base": CHATML, "gemma": ["<end_of_turn>", "<start_of_turn>"]}


def add_template(folder, template, tuned=True):
    """A model that is not `tuned` has the template, but its settings know only the plain end of text."""
    controls, own = OTHERS.get(template) or FAMILIES[template][0], deepcopy(tokenizer())
    own.chat_template = (TEMPLATES / f"{template}.jinja").read_text()
    own.add_special_tokens({"extra_special_tokens": controls})
    own.add_tokens([tag for tag in ("<think>", "</think>") if tag not in controls])
    own.save_pretrained(folder)
    end = own.convert_tokens_to_ids(controls[0]) if tuned else own.eos_token_id
    (folder / "generation_config.json").write_text(json.dumps({"eos_token_id": end}))
    return folder


def options_of(template, key="chat_template_kwargs"):
    return [f"{key}.{name}={value}" for name, value in FAMILIES[template][1].items()]


def written(solver, thinking, reply=None):
    """A turn as this solver's model writes it. With no reply, the thinking never closes."""
    style = solver.codec.style
    return ("" if solver.opened else style.opening) + thinking + ("" if reply is None else style.closing + reply)
