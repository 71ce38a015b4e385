"""The methods that learn from a critic's labels. `caspo.method.pairs` turns those into pairs."""

from caspo.recipe.methods import StepwiseMethod

CASPO = StepwiseMethod()
SFT_CONTROL = StepwiseMethod(preset={"train": {"dpo_weight": 0}}, has_rejected_side=False)
