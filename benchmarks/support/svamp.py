"""Prints SVAMP (Patel et al., 2021) as JSON Lines, with each equation written out as a worked solution."""

import argparse
import ast
import json
import re
from fractions import Fraction
from operator import add, mul, sub, truediv
from pathlib import Path

OPERATIONS = {ast.Add: ("+", add), ast.Sub: ("-", sub), ast.Mult: ("*", mul), ast.Div: ("/", truediv)}


def work_out(node: ast.expr, lines: list[str]) -> Fraction:
    """The node's value. Each operation adds a line."""
    if not isinstance(node, ast.BinOp):
        return Fraction(str(ast.literal_eval(node)))
    left, right = work_out(node.left, lines), work_out(node.right, lines)
    sign, operation = OPERATIONS[type(node.op)]
    lines.append(f"{left} {sign} {right} = {operation(left, right)}")
    return Fraction(operation(left, right))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="SVAMP.json")
    parser.add_argument("--under", type=int, help="keep the problems whose working has only smaller numbers")
    options = parser.parse_args()
    for row in json.loads(options.file.read_bytes()):
        lines: list[str] = []
        answer = work_out(ast.parse(row["Equation"], mode="eval").body, lines)
        small = not options.under or all(int(each) < options.under for each in re.findall(r"\d+", " ".join(lines)))
        if small and answer == row["Answer"]:  # one row contradicts itself
            question = f"{row['Body'].removesuffix('.')}. {row['Question']}"
            solution = "\n".join([*lines, f"The answer is \\boxed{{{answer}}}."])
            print(json.dumps({"id": row["ID"], "question": question, "answer": str(answer), "solution": solution}))


if __name__ == "__main__":
    main()
