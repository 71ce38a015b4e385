import asyncio
import textwrap
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from caspo.critics.critic import critic_of, reviews_by
from caspo.critics.desk import Desk
from tests.scripted import scripted_solver, solution_of


@pytest.fixture
def code(tmp_path):
    """Writes a user's file, and returns the reference to `mine` in it."""

    def write(source, file="own.py"):
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text(textwrap.dedent(source))
        return f"{tmp_path / file}:mine"

    return write


@pytest.fixture
def reviewed(tiny_model, tiny_codec):
    """A critic's review of some texts, with a policy that writes the `script`. Also returns that policy's requests."""

    def review(kind, texts, script=(), *overrides, change=lambda solution: solution):
        solver = scripted_solver(tiny_codec, dict(script), f"critic.kind={kind}", *overrides)

        class ScriptedDesk(Desk):
            @asynccontextmanager
            async def open_policy(self):
                solver.policy.engine.start_afresh = lambda: None
                yield solver.policy

        async def run():
            solutions = [change(replace(solution_of(solver, text), sample=at)) for at, text in enumerate(texts)]
            async with ScriptedDesk(str(tiny_model), solver.recipe, 1) as desk:
                return await reviews_by(critic_of(solver.recipe), desk, [(solver.problem, solutions)], "review")

        return asyncio.run(run()).solutions, solver.policy.engine.requests

    return review
