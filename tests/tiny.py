"""Tiny random models with a small tokenizer of their own, and a Llama-3-style chat template."""

import random
from functools import cache

from caspo.core.records import Pair
from caspo.data.word_problems import word_problems

TEMPLATE = (
    "{{ bos_token }}{% for message in messages %}<|start|>{{ message.role }}\n{{ message.content }}<|eot|>{% endfor %}"
    "{% if add_generation_prompt %}<|start|>assistant\n{% endif %}"
)
BOS, EOS, START, EOT = range(4)


@cache
def tokenizer():
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
    from transformers import PreTrainedTokenizerFast

    core = Tokenizer(models.BPE())
    core.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Digits(True), pre_tokenizers.ByteLevel(False)])
    core.decoder = decoders.ByteLevel()
    specials = ["<|bos|>", "<|eos|>", "<|start|>", "<|eot|>"]
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=448, special_tokens=specials, initial_alphabet=alphabet, show_progress=False
    )
    core.train_from_iterator([f"{each.question} {each.solution}" for each in word_problems("test")], trainer)
    core.post_processor = processors.TemplateProcessing("<|bos|> $A", special_tokens=[("<|bos|>", BOS)])
    return PreTrainedTokenizerFast(
        tokenizer_object=core, bos_token="<|bos|>", eos_token="<|eos|>", pad_token="<|eos|>", chat_template=TEMPLATE
    )


def make_model(folder, kind="llama", seed=0, wrapper=None, **changes):
    """`wrapper` is the type and the settings of a multimodal model around it. A value of `...` omits a setting."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForImageTextToText, GenerationConfig

    shape = {
        "vocab_size": len(tokenizer()),
        "hidden_size": 64,
        "intermediate_size": 128,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "max_position_embeddings": 512,
        "initializer_range": 0.2,
        "bos_token_id": BOS,
        "eos_token_id": EOS,
        "pad_token_id": None,
    }
    torch.manual_seed(seed)
    config = AutoConfig.for_model(kind, **{key: value for key, value in (shape | changes).items() if value is not ...})
    if wrapper:
        config = AutoConfig.for_model(wrapper[0], text_config=config.to_dict(), **wrapper[1])
    (AutoModelForImageTextToText if wrapper else AutoModelForCausalLM).from_config(config).save_pretrained(folder)
    GenerationConfig(eos_token_id=[EOS, EOT]).save_pretrained(folder)  # as an instruction-tuned model's
    tokenizer().save_pretrained(folder)
    return folder


def plain_model(folder, dtype="float64"):
    from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForImageTextToText

    wrapped = hasattr(AutoConfig.from_pretrained(folder), "vision_config")
    kind = AutoModelForImageTextToText if wrapped else AutoModelForCausalLM
    return kind.from_pretrained(folder, dtype=dtype, attn_implementation="eager")


def plain_logprobs(model, prefix, completion):
    """[len(completion), vocabulary] from an ordinary forward pass."""
    import torch

    def logits(tokens):
        return model(torch.tensor([tokens]), use_cache=False).logits[0]

    tokens = prefix + completion
    if "longrope" in str(getattr(model.config, "rope_parameters", None)):  # later tokens change the earlier logits
        rows = [logits(tokens[:end])[-1] for end in range(len(prefix), len(tokens) + 1)]
        return torch.stack(rows)[:-1].log_softmax(-1)
    return logits(tokens)[len(prefix) - 1 : -1].log_softmax(-1)


def random_pairs(problems=3, seed=0, longest=9):
    """Pairs along one solution for each problem, with trees of unequal size."""
    rng = random.Random(seed)

    def tokens(least=1):
        return [rng.randrange(4, 12) for _ in range(rng.randint(least, longest))]

    pairs = []
    for problem in range(problems):
        prefix = [BOS, START, *tokens(3)]
        prompt = len(prefix)
        for _ in range(1 + problem % 4):
            chosen = tokens()
            rejected = [*chosen[: rng.randrange(len(chosen))], 20, *tokens(0)]
            tail = tokens() if len(pairs) % 3 == 1 else []
            pairs.append(Pair(str(problem), "unsure", prefix, chosen, rejected, prompt, "", "", "", tail))
            prefix = prefix + chosen
    return pairs


def random_forest(length, rng, forking=0.01):
    """`ends` and `positions` in depth-first order: mostly chains, which sometimes fork or give way to a new tree."""
    import torch

    ends, positions, path = [length] * length, [], []
    for node in range(length):
        if path and rng.random() < forking:
            kept = rng.randrange(len(path)) if rng.random() < 0.8 else 0
            for closed in path[kept:]:
                ends[closed] = node
            del path[kept:]
        positions.append(len(path))
        path.append(node)
    return torch.tensor([ends, positions])
