"""Has the critic label each solution's steps, up to the first wrong one."""

import asyncio
from itertools import groupby

from caspo.critics.factory import open_reviewer
from caspo.records import Solution
from caspo.stages.history import start_of
from caspo.stages.run import Run
from caspo.store.artifacts import Artifact, Job

_SETTINGS = {
    "reference": [],
    "rollout": ["critic.rollouts"],
    "judge": [f"critic.judge.{key}" for key in ("model", "max_tokens", "engine.dtype", "engine.context_length")],
}


async def _critique(run: Run, round_: int, model: str, jobs: list[tuple[Job, Artifact]]) -> None:
    problems = {problem.id: problem for problem in run.problems("train")}
    async with open_reviewer(model, run.recipe, round_) as reviewer:
        for job, generated in jobs:
            with job.drafting() as draft:
                by_problem = groupby(generated.read("solutions", Solution), key=lambda solution: solution.problem_id)
                reviews = await reviewer([(problems[name], list(group)) for name, group in by_problem], job.path)
                draft.write("solutions", reviews.solutions)
                if run.recipe.critic.kind == "judge":
                    draft.write("replies", reviews.replies)
                draft.stats = {"generated_tokens": reviews.generated_tokens}


def critique(run: Run, round_: int) -> None:
    settings = run.settings("critic.kind", "pairs.drop_correct_alternatives", *_SETTINGS[run.recipe.critic.kind])
    if run.recipe.critic.kind == "judge" and not run.recipe.critic.judge.reasoning:
        settings |= run.settings("critic.judge.reasoning")  # a stage that does not name it had a judge that reasons
    inputs = {shard: run.store.require(f"round-{round_}/generate/shard-{shard}") for shard in run.my_shards}
    jobs = [
        (run.store.job(f"round-{round_}/critique/shard-{shard}", settings, [each]), each)
        for shard, each in inputs.items()
    ]
    if undone := [(job, generated) for job, generated in jobs if not job.done()]:
        asyncio.run(_critique(run, round_, run.model(start_of(run, round_).number), undone))
