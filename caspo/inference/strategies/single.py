"""The strategies that write one solution."""

from caspo.core.records import Branch
from caspo.engines.protocol import Request
from caspo.inference.policy import Solver
from caspo.inference.strategies.strategy import Strategy, branch_of
from caspo.models.prompting import chat_of

COT_OPENING = "Let's think step by step."
DIPT_REQUEST = (
    "\n\nBefore you answer, describe three different methods that could solve this. "
    "Then choose the best one and solve the problem with it."
)


async def greedy(solver: Solver) -> list[Branch]:
    return [branch_of(solver, await solver.sample([]))]


async def cot(solver: Solver) -> list[Branch]:
    return [branch_of(solver, await solver.sample(solver.codec.encode(COT_OPENING)))]


async def dipt(solver: Solver) -> list[Branch]:
    *earlier, message = chat_of(solver.recipe, solver.problem)
    prompt_ids = solver.codec.chat_ids([*earlier, {**message, "content": message["content"] + DIPT_REQUEST}])
    return [branch_of(solver, await solver.generate(Request(prompt_ids, solver.max_tokens)))]


GREEDY, COT, DIPT = Strategy(greedy), Strategy(cot), Strategy(dipt)
