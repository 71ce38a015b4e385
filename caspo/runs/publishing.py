"""What may be said of a run in public: names without their paths or buckets, and a model's card for the hub."""

import yaml

from caspo.core.markdown import markdown_table
from caspo.models.calibration import CALIBRATION
from caspo.runs.history import Round
from caspo.runs.run import Run

MARK = "<!-- Written by CASPO. Remove this line to keep your own edits when the round is validated again. -->"
_USE = """\
It is an ordinary Hugging Face model, which transformers, SGLang and vLLM load as it is. It expects the prompt in
`caspo.json`. CASPO reads that file itself, and answers with a confidence for each step:

```python
import caspo

with caspo.load("THIS MODEL'S FOLDER OR HUB ID") as model:
    (answer,) = model.solve(["YOUR QUESTION"])
print(answer.answer, answer.confidence)
```"""


def _is_hub_model(run: Run, source: str) -> bool:
    """`owner/name` could as well be a path. Only of its model does a run record that it came from the hub."""
    first = run.store.find("sft") or run.store.require("round-0/validate")
    return str(first.manifest.settings.get("model")).startswith(f"{source.partition('@')[0]}@")


def public_name(run: Run, source: str) -> str:
    """A model or data source as Markdown code. A card gets published, so a private location gives only its name."""
    is_public = _is_hub_model(run, source) or source.startswith(("hf://", "models:/"))
    name = source if is_public else source.partition("?")[0].rstrip("/").rpartition("/")[2]
    return f"`{' '.join(name.replace('`', '').split())}`"


def _row(title: str, round_: Round) -> list[str]:
    result = round_.result
    interval = " to ".join(f"{end:.1%}" for end in result["interval"])
    return [title, f"{result['accuracy']:.1%}", interval, f"{result['ece']:.2f}"]


def model_readme(run: Run, round_: Round) -> str:
    recipe = run.recipe
    metadata = {"library_name": "transformers", "pipeline_tag": "text-generation", "tags": ["caspo", "reasoning"]}
    if _is_hub_model(run, recipe.model):
        metadata |= {"base_model": recipe.model.partition("@")[0], "base_model_relation": "finetune"}
    rows = [_row("This model", round_)]
    training = "a warm-up on worked solutions"
    if round_.number:
        rows.insert(0, _row("Before round 1", Round(0, run.store.require("round-0/validate"))))
        rounds = f"the method `{recipe.method}`, up to round {round_.number}"
        training = f"{training}, and then {rounds}" if recipe.sft.problems else rounds
    parts = [
        f"---\n{yaml.safe_dump(metadata, sort_keys=False)}---",
        MARK,
        f"# {recipe.name}, round {round_.number}",
        f"CASPO trained this model from {public_name(run, recipe.model)}, on problems from "
        f"{public_name(run, recipe.data.train)}, by {training}. The licences of that model and those problems apply.",
        "## Results",
        f"Greedy answers to {round_.result['n']:,} validation problems. It was not trained on them, but they choose "
        "a run's best round, so they flatter that round. The calibration error is that of token "
        f"probabilities alone. If `{CALIBRATION}` is here, CASPO answers with the fitted confidence in it instead.",
        markdown_table(["Model", "Accuracy", "95% interval", "Calibration error"], rows),
        "## Use",
        _USE,
    ]
    return "\n\n".join(parts) + "\n"
