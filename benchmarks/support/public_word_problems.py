"""Writes SVAMP (Patel et al., 2021) and MultiArith (Roy and Roth, 2015) as train.csv and test.csv, with answers only.

Both sets tell one story several times, with other numbers or questions. Problems that begin with the same words stay on
one side of the split.
"""

import argparse
import csv
import hashlib
import json
import re
from pathlib import Path

TEST_SHARE = 0.3
OPENING_WORDS = 6


def read(svamp: Path, multiarith: Path) -> list[tuple[str, str]]:
    rows = [(f"{row['Body'].rstrip('.')}. {row['Question']}", row["Answer"]) for row in json.loads(svamp.read_bytes())]
    rows += [(row["input"], row["target"]) for row in map(json.loads, multiarith.read_bytes().splitlines())]
    return [(question.strip(), str(answer).removesuffix(".0")) for question, answer in rows]


def part_of(question: str) -> str:
    opening = " ".join(re.findall(r"[a-z]+", question.lower())[:OPENING_WORDS])
    return "test" if hashlib.sha256(opening.encode()).digest()[0] < 256 * TEST_SHARE else "train"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("svamp", type=Path, help="SVAMP.json")
    parser.add_argument("multiarith", type=Path, help="JSON Lines with `input` and `target`")
    parser.add_argument("out", type=Path, help="a folder")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    problems = read(options.svamp, options.multiarith)
    for part in ("train", "test"):
        with (options.out / f"{part}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("question", "answer"), *(row for row in problems if part_of(row[0]) == part)])


if __name__ == "__main__":
    main()
