"""Tunes each baseline for each task on validation problems, one setting at a time."""

from pathlib import Path

from .studies import Settings, run_arms

SEED = 100  # not one of those that are reported
RATE, GROUP, BATCH, TEMPERATURE = "train.learning_rate", "generate.samples", "train.batch_size", "generate.temperatures"

# Where each search starts. The other online methods go on from GRPO's best.
STARTS: dict[str, Settings] = {
    "grpo": {"rounds": 1, RATE: 2e-4, GROUP: 4, BATCH: 32, TEMPERATURE: 1.0},
    "rejection-sampling": {RATE: 2e-4, GROUP: 4, BATCH: 8, TEMPERATURE: 1.0, "train.replay": 1},
    "dpo-vp": {RATE: 1e-4, GROUP: 4, BATCH: 8, TEMPERATURE: 1.0, "train.nll_weight": 1},
}
# What each setting is multiplied by, in this order. A change stays if it raises validation accuracy.
CHANGES: dict[str, dict[str, list[float]]] = {
    "grpo": {RATE: [0.5, 2], GROUP: [0.5, 2], BATCH: [0.5, 2], TEMPERATURE: [0.7, 1.3]},
    "rejection-sampling": {RATE: [0.5, 2], GROUP: [0.5, 2], TEMPERATURE: [0.7, 1.3], "train.replay": [0, 3]},
    "dpo-vp": {RATE: [0.5, 2], GROUP: [0.5, 2], TEMPERATURE: [0.7, 1.3], "train.nll_weight": [0, 10]},
    "pure-vr": {RATE: [0.5, 2], GROUP: [0.5, 2]},
    "simple-rl-zero": {RATE: [0.5, 2], GROUP: [0.5, 2]},
    "ppo": {RATE: [0.5, 2], GROUP: [0.5, 2], "ppo.value_rate": [4]},
}


def _changed(settings: Settings, key: str, factor: float) -> Settings:
    value = settings.get(key, 1) * factor
    return settings | {key: round(value) if key in (GROUP, BATCH, "train.replay") else value}


def _search(task: str, start: Settings, out: Path) -> Settings:
    def accuracy(settings: Settings) -> float:
        _, row = run_arms(task, [settings], [SEED], out, tests=False)
        print(f"{task}: {row['accuracy']:.1%} in {row['seconds']} s with {settings}", flush=True)
        return float(row["accuracy"])

    best, record = start, accuracy(start)
    for key, factors in CHANGES[start["method"]].items():
        for trial in [_changed(best, key, factor) for factor in factors]:
            if trial[GROUP] >= 2 and (score := accuracy(trial)) > record:
                best, record = trial, score
    return best


def tune(task: str, out: Path) -> dict[str, Settings]:
    tuned: dict[str, Settings] = {}
    for method in CHANGES:
        start = (STARTS.get(method) or tuned["grpo"]) | {"method": method}
        tuned[method] = _search(task, start, out / method)
    return tuned
