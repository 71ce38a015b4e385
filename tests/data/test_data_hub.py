"""The hub's real client libraries, against a loopback server with invented rows in each published layout."""

import hashlib
import io
import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from caspo.data.catalogue import BENCHMARKS
from caspo.data.sources import load_problems
from caspo.recipe.data import DataSettings

COMMIT = "a" * 40
SUBJECTS = "algebra counting_and_probability geometry intermediate_algebra number_theory prealgebra precalculus"
TABLE = {"columns": ["a", "b"], "data": [["x|y", 1.5]]}


def repository(**configs):
    files, card = {}, []
    for config, splits in configs.items():
        card.append(
            {"config_name": config, "data_files": [{"split": s, "path": f"{config}-{s}.parquet"} for s in splits]}
        )
        for split, rows in splits.items():
            pq.write_table(pa.Table.from_pylist(rows), data := io.BytesIO())
            files[f"{config}-{split}.parquet"] = data.getvalue()
    return files | {"README.md": f"---\nconfigs: {json.dumps(card)}\n---\n".encode()}


def only(split, *rows):
    return repository(default={split: list(rows)})


def math(level, box, question="other"):
    return {"problem": question, "level": f"Level {level}", "type": "Algebra", "solution": f"So $\\boxed{{{box}}}$."}


def mmlu(number, category):
    return {"question_id": number, "question": "q", "options": ["x", "y"], "answer": "B", "category": category}


def tablebench(number, qtype, table):
    return json.dumps({"id": number, "qtype": qtype, "table": table, "question": "q", "answer": "1.50"}) + "\n"


OLYMPIAD = {"id": 1, "question": "q", "solution": ["s", "t"], "final_answer": ["$6$,$8$"], "image_1": None}
HUB = {
    "HuggingFaceH4/MATH-500": only("test", {"problem": "q", "answer": "\\pi", "solution": "s", "unique_id": "t/1"}),
    "math-ai/minervamath": only("test", {"question": "q", "answer": "4.5e33"}),
    "Hothan/OlympiadBench": repository(OE_TO_maths_en_COMP={"train": [OLYMPIAD]}, other={"train": [{"id": 2}]}),
    "HuggingFaceH4/aime_2024": only("train", {"id": 60, "problem": "q", "solution": "s", "answer": "025"}),
    "math-ai/aime25": only("test", {"problem": "q", "answer": 70, "id": "0"}),
    "math-ai/amc23": only("test", {"id": 0, "question": "q", "answer": "27"}),
    "openai/gsm8k": repository(
        main={"test": [{"question": "q", "answer": "s\n#### 18"}], "train": [{"question": "q", "answer": "s\n#### 7"}]},
        socratic={"test": [{"question": "q", "answer": "no"}], "train": [{"question": "q", "answer": "no"}]},
    ),
    "tasksource/Boardgame-QA": only("test", {"example": "q", "label": "unknown", "proof": "p", "goal": "g"}),
    "cruxeval-org/cruxeval": only("test", {"code": "def f(): ...", "input": "", "output": "None", "id": "s0"}),
    "ChilleD/StrategyQA": repository(
        default={s: [{"qid": s, "question": "q", "answer": s == "test", "facts": "f"}] for s in ("train", "test")}
    ),
    "Multilingual-Multimodal-NLP/TableBench": {
        "TableBench.jsonl": (
            tablebench(1, "FactChecking", TABLE)
            + tablebench(2, "Visualization", TABLE)
            + tablebench(3, "NumericalReasoning", json.dumps(TABLE))
            + tablebench(4, "NumericalReasoning", repr(TABLE))
        ).encode()
    },
    "TIGER-Lab/MMLU-Pro": only("test", mmlu(1, "law"), mmlu(2, "computer science"), mmlu(3, "math")),
    "EleutherAI/hendrycks_math": repository(
        **{
            s: {"train": [math(2, 2), math(3, 3)], "test": [math(5, 5), math(5, ""), math(4, 4, "q")]}
            for s in SUBJECTS.split()
        }
    ),
}
ANSWERS = {
    "math500": ["\\pi"],
    "minerva": ["4.5e33"],
    "olympiadbench": ["6, 8"],
    "aime24": ["025"],
    "aime25": ["70"],
    "amc23": ["27"],
    "gsm8k": ["18"],
    "boardgameqa": ["Uncertain"],
    "cruxeval": ["None"],
    "strategyqa": ["No", "Yes"],
    "tablebench": ["1.50"] * 3,
    "mmlu-pro-stem": ["B"],
    "math-levels-3-5": ["3"] * 7 + ["5"] * 7,
}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        route = re.match(r"(?:/api)?/datasets/([^/]+/[^/]+)/?([^/]*)/?[^/]*/?(.*)", unquote(urlsplit(self.path).path))
        name, action, path = route.groups() if route else ("", "", "")
        if name not in HUB:
            return self.reply(404, b"", {"X-Error-Code": "RepoNotFound"})
        files = HUB[name]
        if path and path not in files:
            return self.reply(404, b"", {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": COMMIT})
        if action == "resolve":
            return self.reply(
                200, files[path], {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha1(files[path]).hexdigest()}
            )
        listing = [{"type": "file", "path": file, "size": len(data), "oid": COMMIT} for file, data in files.items()]
        info = {"id": name, "sha": COMMIT, "siblings": [{"rfilename": file} for file in files]}
        return self.reply(200, json.dumps(listing if action in ("tree", "paths-info") else info).encode(), {})

    do_HEAD = do_POST = do_GET

    def reply(self, status, body, headers):
        self.send_response(status)
        for key, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(key, value)
        self.end_headers()
        self.wfile.write(body * (self.command != "HEAD"))

    def log_message(self, *arguments):
        pass


# The libraries read their endpoint on import, hence a process of its own.
CLIENT = """
import json, sys

def only_loopback(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1":
        raise RuntimeError(f"the test may not reach {arguments[0]}")

sys.addaudithook(only_loopback)
import datasets
datasets.config.USE_PARQUET_EXPORT = False  # a service apart from the hub

from caspo.cli.problems import fetch
from caspo.data.sources import load_problems
from caspo.core.errors import CaspoError
from caspo.recipe.data import DataSettings

fetch("fetched")
fetch("fetched", ["math-levels-3-5"])
fetch("alone", ["math-levels-3-5"])
results = {}
for source in sys.argv[1:]:
    try:
        results[source] = [vars(problem) for problem in load_problems(source, DataSettings())]
    except CaspoError as error:
        results[source] = str(error)
print(json.dumps(results))
"""
READ = {"openai/gsm8k:main": "7", f"hf://datasets/openai/gsm8k@{COMMIT}:main:test": "18", "copy:main:test": "18"}
REFUSED = {"openai/gsm8k": "socratic", "openai/gsm8k:main:dev": "dev", "nobody/nothing": "is not a file"}


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")
    (folder / "copy").mkdir()
    for file, data in HUB["openai/gsm8k"].items():
        (folder / "copy" / file).write_bytes(data)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        env = {key: value for key, value in os.environ.items() if not re.match(r"HF_|CASPO_|.*_proxy", key, re.I)}
        env |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(folder / "cache")}
        env |= {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_UPDATE_DOWNLOAD_COUNTS": "0"}
        command = [sys.executable, "-c", CLIENT, "olympiadbench", "tablebench", "math-levels-3-5", *READ, *REFUSED]
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        server.shutdown()
    assert done.returncode == 0, done.stderr[-3000:]
    return DataSettings(benchmarks_dir=str(folder / "fetched")), json.loads(done.stdout.splitlines()[-1])


@pytest.mark.parametrize("name", [*BENCHMARKS, "math-levels-3-5"])
def test_every_named_set_is_fetched_and_then_read_without_the_hub(session, name):
    assert [problem.answer for problem in load_problems(name, session[0])] == ANSWERS[name]


@pytest.mark.parametrize("name", ["olympiadbench", "tablebench", "math-levels-3-5"])
def test_the_hub_and_the_fetched_folder_give_the_same_problems(session, name):
    assert session[1][name] == [vars(problem) for problem in load_problems(name, session[0])]


def test_the_training_set_is_fetched_with_the_benchmark_that_it_leaves_out(session):
    alone = DataSettings(benchmarks_dir=str(Path(session[0].benchmarks_dir).with_name("alone")))
    assert {problem.question for problem in load_problems("math-levels-3-5", alone)} == {"other"}
    assert [problem.question for problem in load_problems("math500", alone)] == ["q"]


def test_tables_become_markdown_however_they_are_stored(session):
    questions = {problem["question"] for problem in session[1]["tablebench"]}
    assert questions == {"| a | b |\n| --- | --- |\n| x\\|y | 1.5 |\n\nQuestion: q"}


@pytest.mark.parametrize("source", READ)
def test_config_split_and_revision(session, source):
    assert [problem["answer"] for problem in session[1][source]] == [READ[source]]


@pytest.mark.parametrize("source", REFUSED)
def test_a_wrong_id_is_explained(session, source):
    assert REFUSED[source] in session[1][source].removeprefix(source)
