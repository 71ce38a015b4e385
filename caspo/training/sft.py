"""The warm-up: supervised fine-tuning on worked solutions, with TRL."""

import math
from pathlib import Path
from statistics import fmean
from typing import Any

from datasets import Dataset
from trl import SFTConfig, SFTTrainer

from caspo.core.errors import CaspoError
from caspo.core.records import Problem
from caspo.models.codec import Codec, model_config
from caspo.models.prompting import prompt_of
from caspo.models.thinking import worked_solution_ids
from caspo.recipe import automatic
from caspo.recipe.schema import Recipe
from caspo.training.checkpoints import Checkpoints
from caspo.training.with_trl import TrlTraining

IGNORED = -100


def example(problem: Problem, codec: Codec, recipe: Recipe) -> dict[str, list[int]]:
    """Token ids, so that TRL adds nothing, with the loss on the solution alone."""
    prompt = prompt_of(codec, recipe, problem)
    solution = worked_solution_ids(problem, prompt, codec, recipe)
    return {"input_ids": prompt + solution, "labels": [IGNORED] * len(prompt) + solution}


def warm_up(
    start: Path, problems: list[Problem], recipe: Recipe, checkpoints: Checkpoints, out: Path
) -> dict[str, Any]:
    codec, settings, own = Codec(start), recipe.train, recipe.sft
    examples = [example(problem, codec, recipe) for problem in problems]
    limit = min(settings.max_length or codec.context_length, codec.context_length)
    kept = [each for each in examples if len(each["input_ids"]) <= limit]
    if not kept and limit == settings.max_length:
        raise CaspoError(f"Every worked solution is longer than train.max_length ({limit}). Raise it.")
    if not kept:
        raise CaspoError(f"No worked solution fits in the model's context of {limit} tokens. Choose a longer model.")

    def build(model: Any, arguments: dict[str, Any], lora: Any) -> Any:
        config = SFTConfig(
            learning_rate=automatic.learning_rate(own.learning_rate, settings, model_config(start)),
            num_train_epochs=own.epochs,
            max_length=None,
            dataset_kwargs={"skip_prepare_dataset": True},
            **arguments,
        )
        rows = Dataset.from_list(kept)
        return SFTTrainer(model, config, train_dataset=rows, processing_class=codec.tokenizer, peft_config=lora)

    lengths = [len(each["input_ids"]) for each in kept]
    updates = own.epochs * math.ceil(len(kept) / (math.ceil(own.batch_size / settings.ranks) * settings.ranks))
    log = TrlTraining(start, settings, recipe.seed, checkpoints).run(build, own.batch_size, max(lengths), updates, out)
    return {
        "solutions": len(kept),
        "too_long": len(examples) - len(kept),
        "loss": fmean(entry["loss"] for entry in log),
        "trained_tokens": own.epochs * sum(lengths),
    }
