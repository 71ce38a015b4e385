"""Checks a query by running it: it is right if it returns the rows that the gold query does.

The database is built here, in memory, so this one file is all that a cluster's pods need.
"""

import re
import sqlite3
from collections import Counter
from contextlib import closing

DATABASE = """
CREATE TABLE books (title TEXT, genre TEXT, price INT, pages INT, year INT);
INSERT INTO books VALUES
    ('Salt Roads', 'travel', 14, 320, 2011), ('Night Trains', 'travel', 22, 180, 2019),
    ('Inland', 'travel', 9, 410, 2003),      ('The Ninth Key', 'crime', 11, 290, 2015),
    ('Low Tide', 'crime', 18, 505, 2021),    ('No Witness', 'crime', 7, 230, 1998),
    ('Cold Lamps', 'crime', 25, 150, 2008),  ('Small Hours', 'poetry', 12, 64, 2017),
    ('Field Notes', 'poetry', 16, 96, 2001), ('Orbits', 'science', 31, 440, 2013),
    ('On Rust', 'science', 27, 260, 2022),   ('Deep Time', 'science', 19, 610, 2006);
"""
READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
MOST_ROWS = 1000


def rows_of(query):
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(DATABASE)
        database.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in READING else sqlite3.SQLITE_DENY)
        return database.execute(query).fetchmany(MOST_ROWS)


def same_rows(problem, response):
    expected = rows_of(problem.answer)  # a gold that fails is a fault in the data, so let that stop the run
    blocks = re.findall(r"```(?:\w*\n)?(.*?)```", response, re.DOTALL)
    try:
        found = rows_of(blocks[-1] if blocks else response)
    except (sqlite3.Error, ValueError):  # a query that fails is only a wrong answer
        return False
    return found == expected if problem.row["ordered"] else Counter(found) == Counter(expected)
