"""Has the critic label each solution's steps, up to the first wrong one."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import groupby

from caspo.core.records import Solution
from caspo.core.running import run_coroutine
from caspo.critics.critic import Critic, Reviews, critic_of, fingerprint_of, labels_by
from caspo.critics.desk import Desk, Group, counting_tokens
from caspo.critics.judge_record import JudgeReply
from caspo.engines.keeping import make_room, resting_after_use
from caspo.runs.history import ended_before, start_of
from caspo.runs.run import Run
from caspo.stages.shard_queue import ShardQueue, shard_queue
from caspo.store.artifacts import Artifact, Job


def _unconfirmed(job: Job) -> Job:
    """Where a shard's labels wait while the other shards get theirs. As a checkpoint, it goes when `job` is done."""
    return replace(job, path=f"{job.checkpoints}/{job.fingerprint[:12]}-labels")


class _Critique:
    """All shards are labelled before any is confirmed, so that the judge and the policy change places only once."""

    def __init__(self, run: Run, critic: Critic, desk: Desk) -> None:
        self.run, self.critic, self.desk = run, critic, desk
        self.problems = {problem.id: problem for problem in run.problems("train")}

    def _groups(self, solutions: Iterator[Solution]) -> list[Group]:
        by_problem = groupby(solutions, key=lambda solution: solution.problem_id)
        return [(self.problems[name], list(group)) for name, group in by_problem]

    def _write(self, job: Job, reviews: Reviews, generated_tokens: int, seconds: float) -> None:
        with job.drafting(seconds) as draft:
            draft.write("solutions", reviews.solutions)
            if self.critic.keeps_replies:
                draft.write("replies", reviews.replies)
            draft.stats = {"generated_tokens": generated_tokens}

    async def _label(self, queue: ShardQueue, job: Job, groups: list[Group]) -> None:
        with counting_tokens() as count:
            reviews = await labels_by(self.critic, self.desk, groups, job.path)
        self._write(_unconfirmed(job) if self.critic.confirms else job, reviews, count.tokens, queue.seconds)

    async def _confirm(self, queue: ShardQueue, job: Job, groups: list[Group], labelled: Artifact) -> None:
        with counting_tokens() as count:
            replies = list(labelled.read("replies", JudgeReply))
            reviews = await self.critic.confirm(self.desk, groups, replies, job.path)
        tokens, seconds = labelled.stats["generated_tokens"] + count.tokens, labelled.manifest.seconds + queue.seconds
        self._write(job, reviews, tokens, seconds)

    async def label(self, jobs: list[tuple[Job, Artifact]]) -> None:
        async with shard_queue(*self.critic.engines(), overlap=self.critic.uses_engines_alone) as queue:
            for job, generated in jobs:
                if not (self.critic.confirms and _unconfirmed(job).done()):
                    groups = self._groups(generated.read("solutions", Solution))
                    await queue.add(len(groups), partial(self._label, queue, job, groups))

    async def confirm(self, jobs: list[Job]) -> None:
        async with shard_queue(self.run.recipe.engine) as queue:
            for job in jobs:
                if not job.done():  # on S3, another run may have finished it and deleted its labels
                    labelled = self.run.store.require(_unconfirmed(job).path)
                    groups = self._groups(labelled.read("solutions", Solution))
                    await queue.add(len(groups), partial(self._confirm, queue, job, groups, labelled))


async def _critique(run: Run, critic: Critic, round_: int, jobs: list[tuple[Job, Artifact]]) -> None:
    async with Desk(run.model(start_of(run, round_).number), run.recipe, round_) as desk:
        stage = _Critique(run, critic, desk)
        await stage.label(jobs)
        if critic.confirms:
            await desk.put_away()
            await stage.confirm([job for job, _ in jobs])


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
        if not critic.uses_engines_alone:  # it may load a model by itself at any time
            make_room()
        with nullcontext() if critic.uses_engines_alone else resting_after_use():
            run_coroutine(_critique(run, critic, round_, undone))
    if critic.confirms:
        for job, _ in jobs:
            run.store.backend.delete(_unconfirmed(job).path)
