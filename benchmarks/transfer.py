"""Uploads and downloads one file with CASPO's S3 backend and with the AWS CLI, and compares time and peak memory.

It runs on a throwaway SeaweedFS on loopback, or with --to on your own endpoint.
Each transfer is a process of its own, timed with its start-up. `ours` and `peer` are MB/s over both directions.
`verified` is what a stage does: unlike the CLI, it also hashes the file before the upload and after the download.
"""

import json
import os
import shutil
import sys
import tempfile
import uuid
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from support.harness import measure, parser_of

ROOT = Path(__file__).resolve().parents[1]
PRELUDE = """
import sys
from pathlib import Path
from caspo.store.backend import open_backend
from caspo.store.manifest import file_hash
backend, source, digest = open_backend(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
"""
UPLOAD, DOWNLOAD = "backend.put(source, 'x')", "path = backend.fetch('x', {'file': digest}) / 'file'"
SCRIPTS = {
    "ours": [UPLOAD, DOWNLOAD],
    "verified": [f"file_hash(source / 'file'); {UPLOAD}", f"{DOWNLOAD}; assert file_hash(path) == digest"],
}


def compare(location: str, work: Path, megabytes: int, repeats: int, aws: str) -> dict[str, dict[str, float]]:
    from caspo.store.backend import open_backend
    from caspo.store.manifest import file_hash

    source, target = work / "source", work / "target"
    source.mkdir()
    with (source / "file").open("wb") as file:
        file.writelines(os.urandom(10**6) for _ in range(megabytes))
    digest, uri = file_hash(source / "file"), f"{location}/x/file"
    os.environ["CASPO_CACHE"] = str(target)
    commands = {
        name: [[sys.executable, "-c", PRELUDE + script, location, str(source), digest] for script in scripts]
        for name, scripts in SCRIPTS.items()
    }
    copy = [aws, "s3", "cp", "--only-show-errors"]
    commands["peer"] = [[*copy, str(source / "file"), uri], [*copy, uri, str(target / "file")]]
    names, runs = list(commands), {name: [] for name in commands}
    measure(commands["peer"][0])  # untimed: a new server allocates its volumes during the first upload
    open_backend(location).delete("x")
    for repeat in range(repeats):
        for name in names[repeat % 3 :] + names[: repeat % 3]:  # each takes its turn to go first
            try:
                runs[name].append([measure(command) for command in commands[name]])
            finally:
                open_backend(location).delete("x")
            if [file_hash(path) for path in target.rglob("file")] != [digest]:
                raise SystemExit(f"{name} did not bring back the file that it sent")
            shutil.rmtree(target)
    return {
        name: {
            "upload_seconds": round(median(up[0] for up, _ in made), 2),
            "download_seconds": round(median(down[0] for _, down in made), 2),
            "cpu_seconds": round(median(up[1] + down[1] for up, down in made), 2),
            "peak_mb": round(max(memory for pair in made for *_, memory in pair)),
        }
        for name, made in runs.items()
    }


def main() -> None:
    parser = parser_of(__doc__, quick="200 MB, once")
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--to", help="an s3:// prefix to use instead of a local SeaweedFS")
    installed = (path for tools in ("services", "cluster/tools") for path in ROOT.glob(f".cache/{tools}/bin/weed"))
    parser.add_argument("--weed", default=next(installed, None), help="SeaweedFS's program")
    parser.add_argument("--aws", default=shutil.which("aws"), help="the AWS CLI's program")
    options = parser.parse_args()
    if not options.aws or not (options.to or options.weed):
        parser.error("this needs the AWS CLI, and --to or SeaweedFS (tests/services/run installs it)")
    megabytes, repeats = (200, 1) if options.quick else (options.megabytes, options.repeats)
    with ExitStack() as stack:
        work = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if not options.to:
            sys.path.insert(0, str(ROOT))
            from tests.services.servers import BUCKET, Seaweed

            server = Seaweed(str(options.weed), work).start()
            stack.callback(server.stop)
            for name in [name for name in os.environ if name.startswith("AWS_")]:
                del os.environ[name]
            os.environ.update(server.wait().environment)
            options.to = f"s3://{BUCKET}"
        results = compare(f"{options.to.rstrip('/')}/{uuid.uuid4().hex}", work, megabytes, repeats, options.aws)
    ours, peer = (
        2 * megabytes / (results[name]["upload_seconds"] + results[name]["download_seconds"])
        for name in ("ours", "peer")
    )
    figures = {"ours": round(ours), "peer": round(peer), "ratio": round(ours / peer, 2), "unit": "MB/s"}
    print(json.dumps(figures | {"megabytes": megabytes, "details": results}))


if __name__ == "__main__":
    main()
