"""The strategies that write one solution."""

from caspo.core.records import Branch
from caspo.core.thinking import THINK
from caspo.engines.protocol import Request
from caspo.inference.policy import Solver
from caspo.inference.strategies.strategy import Strategy, branch_of
from caspo.models.prompting import chat_of
from caspo.models.thinking import will_think

COT_OPENING = "Let's think step by step."
DIPT_REQUEST = (
    "\n\nBefore you answer, describe three different methods that could solve this. "
    "Then choose the best one and solve the problem with it."
)


async def greedy(solver: Solver) -> list[Branch]:
    return [branch_of(solver, await solver.sample([]))]


async def cot(solver: Solver) -> list[Branch]:
    """A model that thinks gets the words inside its thinking."""
    codec, opening = solver.codec, ""
    if not solver.opened and will_think(codec, solver.prompt_ids, solver.recipe.chat_template_kwargs):
        opening = (codec.style or THINK).opening
    completion = await solver.sample(codec.encode_turn(opening + COT_OPENING))
    return [branch_of(solver.reading(solver.opened or opening), completion)]


async def dipt(solver: Solver) -> list[Branch]:
    *earlier, message = chat_of(solver.recipe, solver.problem)
    chat = [*earlier, {**message, "content": message["content"] + DIPT_REQUEST}]
    prompt_ids = solver.codec.chat_ids(chat, solver.recipe.chat_template_kwargs)
    return [branch_of(solver, await solver.generate(Request(prompt_ids, solver.max_tokens)))]


GREEDY, COT, DIPT = Strategy(greedy), Strategy(cot), Strategy(dipt)
