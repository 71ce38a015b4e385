from pathlib import Path

from caspo.runs.run import Run
from caspo.store.backend import open_backend

EXAMPLE = Path(__file__).parents[2] / "examples" / "sql"


def test_a_recipe_on_s3_brings_the_checker_beside_it(location, caspo):
    bucket = open_backend(location)
    for name in ("recipe.yaml", "problems.jsonl"):
        bucket.write(name, (EXAMPLE / name).read_bytes())
    settings = [f"--set=data.train={location}/problems.jsonl", "--set=tracking.enabled=false"]
    prepare = ["stage", "prepare", f"{location}/recipe.yaml", "--out", f"{location}/run", *settings]
    status, _, error = caspo(*prepare)
    assert status == 2 and f"{location}/checker.py, and there is no such object" in error

    bucket.write("checker.py", (EXAMPLE / "checker.py").read_bytes())
    assert caspo(*prepare)[0] == 0
    assert Run.open(f"{location}/run").problems("train")[0].checker == "data.rule"

    bucket.write("checker.py", b"def same_rows(problem, response): return True")
    status, _, error = caspo(*prepare)
    assert status == 2 and "source of data.rule was" in error
