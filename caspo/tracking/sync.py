"""Keeps MLflow in step with a run's artifacts, which are the record.

Each sync asks MLflow what it holds and sends the rest, so an outage, a deleted run or a new database loses nothing.
MLflow cannot change a parameter or take a figure back, so a run that holds an outdated one is replaced.
"""

import json
import re
import threading
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from pydantic import TypeAdapter

from caspo.core.progress import say
from caspo.runs.run import Run
from caspo.store.backend import is_gone
from caspo.store.manifest import digest_of
from caspo.store.mlflow.client import is_missing, reason_of
from caspo.store.mlflow.connection import database, local_files, mlflow_client, tracking_uri
from caspo.tracking import tracked
from caspo.tracking.tracked import CURVE, PARENT, RESULTS, Point, Tracked

Status = Literal["RUNNING", "FINISHED", "FAILED", "KILLED"]
FOLDER = "tracking"
# Tags of an MLflow run: a digest of each part of its figures, set before they are sent, and one of all, set after.
_PARTS_TAG, _COMPLETE_TAG = "caspo.parts", "caspo.complete"
_PARENT_TAG = "mlflow.parentRunId"
_LIVE_TAG = "caspo.live"  # on a round's run, from its first live point until its figures are complete
ONE_AT_A_TIME = threading.RLock()  # live curves are sent from a thread of their own


@dataclass
class Sent:
    """The runs that were made at one MLflow address."""

    runs: dict[str, str] = field(default_factory=dict)  # "parent" or "round-N" -> MLflow run id
    status: Status = "RUNNING"


_SENT = TypeAdapter(Sent)


def state_key() -> str:
    return f"{FOLDER}/{digest_of(tracking_uri())[:12]}.json"  # the URI may hold a password


def sent(run: Run, key: str | None = None) -> Sent:
    return _SENT.validate_json(run.store.backend.read(key or state_key()) or b"{}")


def state_keys(run: Run) -> list[str]:
    """One for each address at which the run was sent to MLflow."""
    return list(filter(re.compile(rf"{FOLDER}/[0-9a-f]{{12}}\.json").fullmatch, run.store.backend.keys(FOLDER)))


def experiment_named(client: Any, name: str) -> str:
    if not (found := client.get_experiment_by_name(name)):
        # As a URI, since MLflow reads the path that it would choose as one, and cuts it at a ? or a #.
        return str(client.create_experiment(name, local_files().as_uri() if database() else None))
    if found.lifecycle_stage == "deleted":
        # Its name cannot be used again. Restoring it also restores its runs, which nobody asked for.
        client.restore_experiment(found.experiment_id)
        while restored := client.search_runs([found.experiment_id]):
            for each in restored:
                client.delete_run(each.info.run_id)
    return str(found.experiment_id)


def _mark(points: list[Point] | None) -> str:
    return digest_of(points)[:12]


def _is_outdated(held: Any, wanted: Tracked) -> bool:
    if any(held.params.get(key, value) != value for key, value in wanted.parameters.items()):
        return True
    if _PARTS_TAG not in held.tags:  # then only its latest figures can be compared
        points = sorted(wanted.points, key=lambda point: point[2])
        latest = {key: value for key, value, _ in points}
        return any(held.metrics.get(key, value) != value for key, value in latest.items())
    parts = json.loads(held.tags[_PARTS_TAG])
    # A part that is not there now may be on its way, unless the run has its results and so is over.
    judged = parts if RESULTS in wanted.figures else parts.keys() & wanted.figures.keys()
    return any(parts[name] != _mark(wanted.figures.get(name)) for name in judged)


class Link:
    def __init__(self, run: Run) -> None:
        self.run, self.client = run, mlflow_client()
        self.experiment = experiment_named(self.client, run.recipe.tracking.experiment)
        self.state = self._earlier_state()

    def _held(self, run_id: str | None) -> Any:
        """The run, if this server has it in this experiment and it has not been deleted."""
        try:
            found = self.client.get_run(run_id) if run_id else None
        except Exception as error:
            # A server with user accounts denies access to a run that it does not have.
            if not is_missing(error) and getattr(error, "error_code", None) != "PERMISSION_DENIED":
                raise
            return None
        is_live = found and (found.info.lifecycle_stage, found.info.experiment_id) == ("active", self.experiment)
        return found if is_live else None

    def _earlier_state(self) -> Sent:
        """The same server may have been reached at another address. A moved folder keeps its runs; a copy does not."""
        keys, own = state_keys(self.run), sent(self.run)
        for state in [own, *(sent(self.run, key) for key in keys if key != state_key())]:
            if found := self._held(state.runs.get(PARENT)):
                place = found.data.tags.get("caspo.out", self.run.uri)
                if place == self.run.uri or is_gone(place, FOLDER):
                    return state
                if state is own:
                    own = Sent()
        return own

    def save(self) -> None:
        if self.state != sent(self.run):
            self.run.store.backend.write(state_key(), _SENT.dump_json(self.state))

    def drop(self, name: str) -> None:
        if held := self._held(self.state.runs.pop(name)):
            self.client.delete_run(held.info.run_id)

    def _has_other_curves(self, held: Any, points: Iterable[Point]) -> bool:
        """Training that was resumed makes its last updates again, and on a GPU they can come out differently."""
        wanted, names = set(points), (key for key in held.data.metrics if key.startswith(CURVE))
        sent_live = (each for key in names for each in self.client.get_metric_history(held.info.run_id, key))
        return any((each.key, each.value, each.step) not in wanted for each in sent_live)

    def _own_title(self, title: str) -> str:
        taken = self.client.search_runs([self.experiment], f"attributes.run_name = '{title}'", max_results=1)
        return f"{title}-{digest_of(self.run.uri)[:6]}" if taken else title

    def _current(self, name: str, wanted: Tracked, is_outdated: Callable[[Any], bool]) -> Any:
        """The MLflow run, which is a new one if there was none or it was outdated."""
        held, tags = self._held(self.state.runs.get(name)), {}
        if held and is_outdated(held):
            # People's own tags and notes are carried over.
            tags = {key: value for key, value in held.data.tags.items() if not key.startswith(("caspo.", "now."))}
            tags.pop("mlflow.runName", None)
            self.drop(name)
            held = None
        if not held:
            title = self._own_title(wanted.title) if name == PARENT else wanted.title
            held = self.client.create_run(self.experiment, tags=tags | wanted.tags, run_name=title)
            self.state.runs[name] = held.info.run_id
            if name == PARENT:
                self.state.status = "RUNNING"
            self.save()
        return held

    def bring_up_to_date(self, name: str, wanted: Tracked) -> bool:
        """Returns whether there were new figures."""

        def is_outdated(held: Any) -> bool:
            if _LIVE_TAG in held.data.tags and self._has_other_curves(held, wanted.points):
                return True
            return _is_outdated(held.data, wanted)

        return self._send(self._current(name, wanted, is_outdated), wanted)

    def open_live(self, name: str, points: list[Point]) -> Any:
        """The run of a round that is training, which holds no point but these."""

        def is_outdated(held: Any) -> bool:
            return _LIVE_TAG not in held.data.tags or self._has_other_curves(held, points)

        parent = self.state.runs[PARENT]
        wanted = Tracked(name, {}, {_LIVE_TAG: "true", _PARTS_TAG: "{}", _PARENT_TAG: parent})
        held = self._current(name, wanted, is_outdated)
        self.client.set_tag(held.info.run_id, _PARENT_TAG, parent)
        self.client.update_run(held.info.run_id, "RUNNING")
        self.set_status("RUNNING")
        self.save()
        return held

    def send_points(self, held: Any, points: list[Point]) -> None:
        """MLflow keeps one copy of points that agree in everything, so a fixed time makes it safe to repeat them."""
        from mlflow.entities import Metric

        metrics = [Metric(key, value, held.info.start_time, step) for key, value, step in points]
        self.client.log_batch(held.info.run_id, metrics)

    def end_live(self, name: str, status: Status) -> None:
        if (held := self._held(self.state.runs[name])) and _LIVE_TAG in held.data.tags:
            self.client.set_terminated(held.info.run_id, status)

    def _send(self, held: Any, wanted: Tracked) -> bool:
        from mlflow.entities import Param, RunTag

        run_id, everything = held.info.run_id, digest_of(asdict(wanted))
        if held.data.tags.get(_COMPLETE_TAG) == everything:
            return False
        before = json.loads(held.data.tags.get(_PARTS_TAG, "{}"))
        parts = before | {name: _mark(points) for name, points in wanted.figures.items()}
        tags = [RunTag(*each) for each in (wanted.tags | {_PARTS_TAG: json.dumps(parts)}).items()]
        self.client.log_batch(run_id, params=[Param(*each) for each in wanted.parameters.items()], tags=tags)
        self.send_points(held, wanted.points)
        for name, text in wanted.files.items():
            self.client.log_text(run_id, text, name)
        if _PARENT_TAG in wanted.tags:
            self.client.set_terminated(run_id)
        if _LIVE_TAG in held.data.tags:
            self.client.delete_tag(run_id, _LIVE_TAG)
        self.client.set_tag(run_id, _COMPLETE_TAG, everything)
        return parts != before

    def set_status(self, status: Status) -> None:
        run_id = self.state.runs[PARENT]
        if self.client.get_run(run_id).info.status != status:
            (self.client.update_run if status == "RUNNING" else self.client.set_terminated)(run_id, status)
        self.state.status = status


def sync(run: Run, status: Status = "RUNNING") -> Link:
    """Raises if MLflow cannot be reached."""
    with ONE_AT_A_TIME:
        return _sync(run, status)


def _sync(run: Run, status: Status) -> Link:
    link, recorded, rounds = Link(run), tracked.as_recorded(run), tracked.validated_rounds(run)
    # With tracking off, only `register` calls this, and it comes before the report.
    reported = status == "FINISHED" and run.recipe.tracking.enabled
    has_news = link.bring_up_to_date(PARENT, tracked.parent(recorded, rounds, reported))
    children = [tracked.child(recorded, each) for each in rounds]
    for child in children:
        link.bring_up_to_date(child.title, replace(child, tags=child.tags | {_PARENT_TAG: link.state.runs[PARENT]}))
    for name in link.state.runs.keys() - {PARENT, *(child.title for child in children)}:
        if status == "FINISHED":
            link.drop(name)
        elif status != "RUNNING":
            link.end_live(name, status)
    if has_news or status != "RUNNING":  # a rerun that only skips finished stages leaves the status as it is
        link.set_status(status)
    link.save()
    return link


def try_sync(run: Run, status: Status = "RUNNING") -> None:
    if not run.recipe.tracking.enabled:
        return
    try:
        sync(run, status)
    except Exception as error:  # whatever goes wrong with tracking must not cost the run
        say(
            f"MLflow was not updated ({reason_of(error)}). The run's own files hold every figure: "
            "once MLflow works, the next stage or a rerun sends them."
        )
