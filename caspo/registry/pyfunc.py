"""What `mlflow.pyfunc.load_model` returns for a registered version. Every MLmodel file names this module."""

import asyncio
import threading
import weakref
from collections.abc import Coroutine, Mapping, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, TypeVar

import yaml

from caspo.core.errors import CaspoError
from caspo.engines.process import END_SECONDS
from caspo.inference import answering
from caspo.inference.policy import open_policy
from caspo.store.manifest import file_hash

Result = TypeVar("Result")


def questions_in(data: Any) -> list[str]:
    """A string, a list of strings, or a table or records with a `question` column."""
    if hasattr(data, "columns"):
        data = data.iloc[:, 0] if len(data.columns) == 1 else data.get("question")
    elif isinstance(data, Mapping):
        data = data.get("question")
    data = data.tolist() if hasattr(data, "tolist") else data
    questions = []
    for number, row in enumerate(data if isinstance(data, list | tuple) else [data], 1):
        question = row.get("question") if isinstance(row, Mapping) else row
        if not isinstance(question, str) or not question.strip():
            raise CaspoError(f"Row {number} has no question. Give strings, or a table with a `question` column.")
        questions.append(question)
    return questions


def _shut_down(loop: asyncio.AbstractEventLoop, stack: AsyncExitStack, thread: threading.Thread) -> None:
    closing = asyncio.run_coroutine_threadsafe(stack.aclose(), loop)
    closing.add_done_callback(lambda _: loop.call_soon_threadsafe(loop.stop))
    if threading.current_thread() is not thread:  # at exit, the engine must close before Python's modules go
        thread.join(END_SECONDS)


class Answerer:
    """Keeps one engine open on a loop of its own, so that any thread, or a notebook's running loop, can call it."""

    def __init__(self, model: str, strategy: str, overrides: Sequence[str]) -> None:
        recipe = answering.recipe_for(model, [*overrides, f"evaluate.strategies=[{strategy}]"])
        self._strategy, self._loop, stack = strategy, asyncio.new_event_loop(), AsyncExitStack()
        thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        thread.start()
        weakref.finalize(self, _shut_down, self._loop, stack, thread)
        self._policy = self._wait(stack.enter_async_context(open_policy(model, recipe)))

    def _wait(self, work: Coroutine[Any, Any, Result]) -> Result:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _answer(self, questions: list[str]) -> list[dict[str, Any]]:
        tasks = [asyncio.create_task(answering.answer(self._policy, each, self._strategy)) for each in questions]
        try:
            return await asyncio.gather(*tasks)
        finally:
            for task in tasks:  # after one bad question, the others must not keep the engine busy
                task.cancel()

    def predict(self, model_input: Any, params: dict[str, Any] | None = None) -> list[dict[str, Any]]:
        """For each question, what `caspo solve --json` prints."""
        return self._wait(self._answer(questions_in(model_input)))


def _load_pyfunc(path: str, model_config: dict[str, Any]) -> Answerer:
    folder = Path(path).resolve()
    metadata = yaml.safe_load((folder / "MLmodel").read_text())["metadata"]
    if not (folder / "config.json").exists():  # only the MLmodel file was registered
        folder = Path(metadata["model"])
        if not (folder / "config.json").exists():  # and its run has moved
            folder = Path(metadata.get("kept") or folder)
    for name, expected in metadata["sha256"].items():
        if not (folder / name).is_file() or file_hash(folder / name) != expected:
            raise CaspoError(f"{metadata['model']}/{name} is missing or was altered. Restore it.")
    return Answerer(str(folder), model_config["strategy"], model_config["overrides"])
