"""Trains a model, looks at what it learnt from, and asks it a question: `python examples/train_and_ask.py [RECIPE]`."""

import sys

import caspo

QUESTION = "A cook has 9 eggs. She buys 5 eggs. She sells 3 eggs. How many eggs does the cook have now?"

recipe = sys.argv[1] if len(sys.argv) > 1 else "demo"
run = caspo.run(recipe, out="runs/example", overrides={"rounds": 1})

for each in run.summary["rounds"]:
    print(f"Round {each['round']}: {each['validation']['accuracy']:.1%} right on validation")
print(f"Pairs by kind: {run.pairs().group_by('kind').aggregate([('kind', 'count')]).to_pylist()}")

with caspo.load(run.model) as model:
    (answer,) = model.solve([QUESTION])
for step in answer.steps:
    print(f"{step.confidence:.2f}  {step.text.strip()}")
print(f"Answer: {answer.answer} (right: {caspo.grade('11', answer.text)})")
