"""The prompt that suits each scoring rule."""

from caspo.recipe.builtin import CHECKER

_REASON = "Please reason step by step, and put"

PAPER_PROMPT = (
    "Solve the following math problem efficiently and clearly.\n"
    f"{_REASON} your final answer within \\boxed{{}}.\n"
    "Problem: {question}"
)

PROMPTS = {
    "math": PAPER_PROMPT,
    "exact": "{question}\n\nEnd your reply with the answer alone, between <answer> and </answer>.",
    "json": "{question}\n\nEnd your reply with the answer in JSON, in a ```json block.",
    CHECKER: "{question}",
    "choice": (
        "Answer the following multiple-choice question.\n"
        f"{_REASON} the letter of the correct option within \\boxed{{}}.\n"
        "Question: {question}"
    ),
    "yes-no": (
        f"Answer the following question.\n{_REASON} your final answer, Yes or No, within \\boxed{{}}.\n"
        "Question: {question}"
    ),
    "boardgame": (
        "Decide whether the statement in the following question is proved (True), disproved (False) "
        "or neither (Uncertain) by the rules.\n"
        f"{_REASON} your final answer, True, False or Uncertain, within \\boxed{{}}.\n"
        "Problem: {question}"
    ),
    "python-literal": (
        "Work out what the following Python code returns.\n"
        "Please reason step by step, and end with a line of the form `Answer: <literal>`, "
        "where <literal> is the value written as a Python literal.\n\n"
        "{question}"
    ),
    "table": (
        "Answer the question about the following table. Copy values from the table exactly, "
        "and separate several answers with commas.\n"
        f"{_REASON} your final answer within \\boxed{{}}.\n\n"
        "{question}"
    ),
}
