"""A strategy: answer greedily, and think again from the least sure step if that step is in doubt.

caspo solve "What is 17 * 24?" --model MODEL --strategy examples/strategy.py:second_thoughts
"""

SURE = 0.8


async def second_thoughts(question, model):
    first = await model.greedy()
    confidences = [step.confidence for step in first.steps]
    if first.finished and min(confidences) >= SURE:
        return first
    others = await model.redo(first, step=confidences.index(min(confidences)), count=4)
    return [first, *others]  # they vote
