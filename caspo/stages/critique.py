"""Has the critic label each solution's steps, up to the first wrong one."""

from itertools import groupby

from caspo.core.records import Solution
from caspo.core.running import run_coroutine
from caspo.critics.critic import Critic, critic_of, fingerprint_of, reviews_by
from caspo.critics.desk import Desk
from caspo.runs.history import ended_before, start_of
from caspo.runs.run import Run
from caspo.store.artifacts import Artifact, Job


async def _critique(run: Run, critic: Critic, round_: int, jobs: list[tuple[Job, Artifact]]) -> None:
    problems = {problem.id: problem for problem in run.problems("train")}
    async with Desk(run.model(start_of(run, round_).number), run.recipe, round_) as desk:
        for job, generated in jobs:
            with job.drafting() as draft:
                by_problem = groupby(generated.read("solutions", Solution), key=lambda solution: solution.problem_id)
                groups, before = [(problems[name], list(group)) for name, group in by_problem], desk.generated_tokens
                reviews = await reviews_by(critic, desk, groups, job.path)
                draft.write("solutions", reviews.solutions)
                if critic.keeps_replies:
                    draft.write("replies", reviews.replies)
                draft.stats = {"generated_tokens": desk.generated_tokens - before}


def critique(run: Run, round_: int) -> None:
    if not run.recipe.reviews_samples or ended_before(run, round_):
        return
    critic = critic_of(run.recipe)
    settings = run.settings("pairs.drop_correct_alternatives") | fingerprint_of(critic)
    inputs = {shard: run.store.require(f"round-{round_}/generate/shard-{shard}") for shard in run.my_shards}
    jobs = [
        (run.store.job(f"round-{round_}/critique/shard-{shard}", settings, [each]), each)
        for shard, each in inputs.items()
    ]
    if undone := [(job, generated) for job, generated in jobs if not job.done()]:
        run_coroutine(_critique(run, critic, round_, undone))
