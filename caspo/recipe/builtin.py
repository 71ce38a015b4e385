"""The built-in methods, critics, strategies and grading rules, by name. A new one is a file, and a line here.

They are loaded by reference, as a user's are, and only when a recipe uses them.
"""

METHODS = {
    "caspo": "caspo.method.stepwise:CASPO",
    "sft-control": "caspo.method.stepwise:SFT_CONTROL",
    "rejection-sampling": "caspo.method.whole_solutions:REJECTION_SAMPLING",
    "dpo-vp": "caspo.method.whole_solutions:DPO_VP",
    "grpo": "caspo.method.online:GRPO",
    "pure-vr": "caspo.method.online:PURE_VR",
    "simple-rl-zero": "caspo.method.online:SIMPLE_RL_ZERO",
    "ppo": "caspo.method.online:PPO",
}

CRITICS = {
    "forks": "caspo.critics.forks:ForksCritic",
    "judge": "caspo.critics.judging:JudgeCritic",
    "rollout": "caspo.critics.rollout:RolloutCritic",
    "reference": "caspo.critics.reference:ReferenceCritic",
    "prm": "caspo.critics.prm:PrmCritic",
}

# K stands for a number of samples.
STRATEGIES = {
    "greedy": "caspo.inference.strategies.single:GREEDY",
    "cot": "caspo.inference.strategies.single:COT",
    "self-consistency": "caspo.inference.strategies.sampling:SELF_CONSISTENCY",
    "adaptive-consistency": "caspo.inference.strategies.sampling:ADAPTIVE_CONSISTENCY",
    "deepconf": "caspo.inference.strategies.deepconf:DEEPCONF",
    "dipt": "caspo.inference.strategies.single:DIPT",
    "cat": "caspo.inference.strategies.cat:CAT",
    "avg@K": "caspo.inference.strategies.sampling:average_of",
    "pass@K": "caspo.inference.strategies.sampling:any_of",
}

RULES = {
    "math": "caspo.grading.rules:MATH",
    "choice": "caspo.grading.rules:CHOICE",
    "yes-no": "caspo.grading.rules:YES_OR_NO",
    "boardgame": "caspo.grading.rules:BOARD_GAME",
    "python-literal": "caspo.grading.rules:PYTHON_LITERAL",
    "table": "caspo.grading.rules:TABLE",
    "exact": "caspo.grading.rules:EXACT",
    "json": "caspo.grading.rules:JSON",
}
# Stands for a user's checker where code may not be named: in a stored problem, and in a model's caspo.json.
CHECKER = "checker"
