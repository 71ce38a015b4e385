"""A critic for responses that are one SQL query: a step is wrong if SQLite cannot compile the query after it.

    critic: {kind: "examples/sql/critic.py:first_error"}

It finds faults of syntax, and names that are not in the question's CREATE TABLE statements or in SCHEMA.
It writes no corrections, so the model tries each wrong step again. Nothing of a response is run, and no file is opened.
"""

import re
import sqlite3
from contextlib import closing

SCHEMA = ["CREATE TABLE books (title TEXT, genre TEXT, price INT, pages INT, year INT);"]


def compile_error(schema: list[str], response: str) -> str | None:
    fenced = re.search(r"```\w*\n(.*?)(?:```|\Z)", response, re.S)
    with closing(sqlite3.connect(":memory:")) as database:
        database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        for statement in schema:
            database.execute(statement)
        try:
            database.execute("EXPLAIN " + (fenced[1] if fenced else response))
        except sqlite3.Error as error:
            return str(error)
    return None


def first_error(problem, steps, finished):
    schema = re.findall(r"CREATE TABLE \w+ ?\([^;]*\);", problem.question, re.I) or SCHEMA

    def wrong_at(index):
        return ["correct"] * index + ["wrong"]

    for index in range(len(steps)):
        if "syntax error" in (compile_error(schema, "".join(steps[: index + 1])) or ""):
            return wrong_at(index)
    # Names are looked up only in a whole query, since FROM comes after the columns.
    error = compile_error(schema, "".join(steps)) if finished else None
    if not error:
        return ["correct"] * len(steps)
    unknown = re.fullmatch(r"no such (?:table|column): (.+)", error)
    if not unknown:
        return wrong_at(len(steps) - 1)
    name = re.compile(rf"\b{re.escape(unknown[1])}\b")
    return wrong_at(next((index for index, step in enumerate(steps) if name.search(step)), len(steps) - 1))
