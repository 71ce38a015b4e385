"""A random-weight chat model that loads in no time, with a few planted continuations to test stopping with."""

import json
from itertools import pairwise

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

TEMPLATE = (
    "{% for m in messages %}<|turn|>{{ m.role }}\n{{ m.content }}<|end_of_turn|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|turn|>assistant\n{% endif %}"
)
# Each file names an end token of its own. SGLang also stops at <|eom_id|>, which is none of them.
ENDS = {"!": "<|end_of_turn|>", "@": "<|tokenizer_end|>", "#": "<|config_end|>", "$": "<|generation_end|>"}
# After any token of a script, the model is sure of the next one.
SCRIPT = ["~", "A", "\n", "\nThen", "W", "X", "Y", "Z", "<|eom_id|>", "Q", "!", "<|end_of_turn|>"]


def make_tokenizer():
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    backend = Tokenizer(models.BPE({symbol: index for index, symbol in enumerate(alphabet)}, []))
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    backend.add_special_tokens(["<|turn|>", "<|eom_id|>", *ENDS.values()])
    backend.add_tokens(["\nThen", "WXYZ", "Verdict: correct"])
    return PreTrainedTokenizerFast(tokenizer_object=backend, eos_token=ENDS["@"], chat_template=TEMPLATE)


@torch.no_grad()
def make_model(folder, context_length=160, script=SCRIPT, nudge=0.0, tied=False):
    tokenizer = make_tokenizer()

    def token(text):
        (only,) = tokenizer.encode(text, add_special_tokens=False)
        return only

    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=128,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=context_length,
        initializer_range=0.15,
        tie_word_embeddings=tied,
        bos_token_id=None,
        eos_token_id=token(ENDS["#"]),
    )
    model = LlamaForCausalLM(config)
    planted = {} if tied else dict(pairwise(script)) | ENDS
    embedding, head = model.model.embed_tokens.weight, model.lm_head.weight
    # Each planted pair gets a hidden dimension that nothing else writes to, and is never reached by chance.
    constant = len(planted)
    embedding[:, :constant] = 0
    for layer in model.model.layers:
        layer.self_attn.o_proj.weight[: constant + 1] = layer.mlp.down_proj.weight[: constant + 1] = 0
    unreachable = [token(text) for text in {*planted, *planted.values()}]
    head[unreachable] = 0
    embedding[:, constant], head[:, constant], head[unreachable, constant] = 2, 0, -60
    for dimension, (before, after) in enumerate(planted.items()):
        embedding[token(before), dimension], head[token(after), dimension] = 100, 8
    model.model.layers[-1].mlp.up_proj.weight += nudge
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    # Any of these that leaked into a request would make sampling greedy, or greedy decoding something else.
    defaults = {"do_sample": True, "top_k": 1, "top_p": 0.01, "min_p": 0.99, "repetition_penalty": 9.0}
    defaults |= {"eos_token_id": [token(ENDS["$"])], "max_new_tokens": 5}
    (folder / "generation_config.json").write_text(json.dumps(defaults))
    return folder
