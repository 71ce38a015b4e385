"""One whole round against Algorithm 1 done plainly: a request and a critic call for each step, then TRL.

Both start from the demo's warmed-up model, and sample the same problems four times at 0.7, with the `reference` critic
and the DPO loss alone. The plain one asks transformers for one step at a time, and gives up a solution at its first
wrong step. Both are given the same threshold, and are timed in a process of their own from imported libraries to a
saved model. The ratio is of problems per second.
"""

import asyncio
import importlib
import json
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from support.harness import demo_model, in_new_process, parser_of

from caspo.core.records import Pair, Solution, Span, Trace
from caspo.core.seeds import derive_seed
from caspo.critics.protocol import review
from caspo.critics.reference import ReferenceLabeller
from caspo.engines.protocol import Request
from caspo.inference.policy import Policy, Solver, has_ended
from caspo.method.confidence import least_certain
from caspo.method.pairs import preference
from caspo.recipe.load import load_recipe
from caspo.runs.run import Run
from caspo.runs.schedule import problems_of_round
from caspo.stages.sequence import run_stage
from caspo.store.artifacts import Store

SETTINGS = [
    *("rounds=1", "generate.samples=4", "generate.temperatures=0.7", "pairs.threshold=0.5", "pairs.tails=false"),
    *("train.nll_weight=0", "train.batch_size=16", "train.device=cpu", "engine.device=cpu"),
    *("critic.kind=reference", "train.learning_rate=1e-4", "train.beta=0.1", "train.dpo_weight=1"),
]
START = [
    "data.train=word-problems",
    "sft.problems=32",
    "confidence.step=entropy",
    "data.validation_size=2",
    "tracking.enabled=false",
]


def ours(run: Run) -> dict[str, Any]:
    for module in ("caspo.engines.embedded", "caspo.training.trainer", "transformers.models.llama.modeling_llama"):
        importlib.import_module(module)
    started = time.perf_counter()
    for stage in ("generate", "critique", "pair"):
        run_stage(run, stage, 1)
    collected = time.perf_counter()
    run_stage(run, "train", 1)
    pairs = run.store.require("round-1/train").stats["pairs"]
    return {"collect": collected - started, "train": time.perf_counter() - collected, "pairs": pairs}


def plain_pairs(model: Any, solver: Solver, sample: int) -> list[Pair]:
    recipe, problem, codec, prompt = solver.recipe, solver.problem, solver.codec, solver.prompt_ids
    critic, steps, pairs = ReferenceLabeller(problem, codec, recipe.steps), [], []

    def one_step(prefix: list[int], temperature: float) -> Trace:
        seed = derive_seed(problem.id, sample, len(prefix))
        return model.generate([Request(prefix, recipe.steps.max_tokens, temperature, seed=seed, stop=("\n",))])[0]

    prefix = prompt
    while not has_ended(codec, prefix[len(prompt) :]) and len(prefix) - len(prompt) < recipe.generate.max_tokens:
        trace = one_step(prefix, recipe.generate.temperature(1))
        step = solver.steps(trace)[0]
        if step.confidence < recipe.pairs.threshold:
            ids = trace.fork(least_certain(trace, slice(0, len(trace)))).token_ids
            if "\n" not in codec.decode(ids) and not has_ended(codec, ids):
                ids += one_step(prefix + ids, 0).token_ids
            step = replace(step, alternative=Span(codec.decode(ids), ids))
        steps.append(step)
        step = asyncio.run(review(critic, Solution(problem.id, sample, prompt, steps, "end"), True)).steps[-1]
        if not isinstance(found := preference(step, recipe.pairs.threshold, recipe.pairs), str):
            kind, chosen, rejected = found
            pairs.append(Pair(problem.id, kind, prefix, chosen.token_ids, rejected.token_ids, len(prompt), "", "", ""))
        if step.label == "wrong":
            break
        prefix = prefix + step.token_ids
    return pairs


def plain(run: Run, scratch: Path) -> dict[str, Any]:
    import torch
    from support.transformers_peer import PlainModel
    from support.trl_peer import trl_trainer

    from caspo.training.weights import compute_dtype

    recipe, folder, started = run.recipe, Path(run.model(0)), time.perf_counter()
    model = PlainModel(folder)
    policy = Policy(None, model.codec, recipe)
    solvers = [Solver(policy, problem, recipe.generate.max_tokens) for problem in problems_of_round(run, 1)]
    samples = range(recipe.generate.samples)
    pairs = [pair for solver in solvers for sample in samples for pair in plain_pairs(model, solver, sample)]
    collected = time.perf_counter()
    options = {
        "per_device_train_batch_size": 4,
        "gradient_accumulation_steps": recipe.train.batch_size // 4,
        "precompute_ref_log_probs": True,
        "optim": "adamw_torch_fused",
        "use_cpu": True,
        "bf16": compute_dtype(recipe.train, torch.device("cpu")) == torch.bfloat16,
    }
    trl_trainer(model.model, None, folder, pairs, scratch, **options).train()
    model.model.save_pretrained(scratch)
    return {"collect": collected - started, "train": time.perf_counter() - collected, "pairs": len(pairs)}


def main() -> None:
    parser = parser_of(__doc__, quick="8 problems in place of 32")
    parser.add_argument("--problems", type=int)
    options = parser.parse_args()
    count = options.problems or (8 if options.quick else 32)
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "run"
        in_new_process(demo_model, out, *START, "rounds=0")
        run = Run(load_recipe("demo", [*START, *SETTINGS, f"data.per_round={count}"]), Store(str(out)))
        details = {"ours": in_new_process(ours, run), "peer": in_new_process(plain, run, Path(scratch) / "plain")}
    speeds = {name: count / (each["collect"] + each["train"]) for name, each in details.items()}
    figures = speeds | {"ratio": speeds["ours"] / speeds["peer"], "unit": "problems per second"}
    print(json.dumps(figures | {"problems": count, "details": details}))


if __name__ == "__main__":
    main()
