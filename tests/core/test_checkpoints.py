"""Checkpoints are uploaded while training goes on."""

import signal
import threading

import pytest

from caspo.core.errors import CaspoError
from caspo.recipe.schema import TrainSettings
from caspo.store.artifacts import Store
from caspo.training.checkpoints import Checkpoints, State


class Training:
    """Its weights are the number of updates, and an upload waits until the `gate` is open."""

    def __init__(self, folder):
        self.store, self.state, self.gate, self.failure = Store(str(folder)), State(), threading.Event(), None
        self.checkpoints = Checkpoints(self.store.job("train", {}), TrainSettings(checkpoint_minutes=0))
        self.written, put = [], self.store.backend.put

        def held_up(*arguments):
            assert self.gate.wait(10)
            if self.failure:
                raise self.failure
            put(*arguments)

        self.store.backend.put = held_up

    def save(self, folder):
        self.written.append(len(self.state.log))
        (folder / "weights").write_text(str(len(self.state.log)))

    def update(self):
        self.state.log.append({})
        self.checkpoints.save_if_due(self.state, self)

    def stored(self):
        return [int((each.fetch() / "weights").read_text()) for each in self.store.artifacts()]


@pytest.fixture
def training(tmp_path):
    return Training(tmp_path)


def test_training_goes_on_during_one_upload_at_a_time_and_the_older_checkpoint_outlasts_it(training):
    training.gate.set()
    with training.checkpoints.saving(zero=0):
        training.update()
    training.gate.clear()
    with training.checkpoints.saving(zero=0):
        for _ in range(3):
            training.update()
        assert (training.written, training.stored()) == ([1, 2], [1])
        training.gate.set()
    assert training.stored() == [2]


def test_sigterm_during_an_upload_waits_for_the_latest_update_to_be_stored(training):
    with pytest.raises(SystemExit, match="143"), training.checkpoints.saving(zero=0):
        training.update()
        signal.raise_signal(signal.SIGTERM)
        threading.Timer(0.05, training.gate.set).start()
        training.update()
    assert training.stored() == [2]


@pytest.mark.parametrize("more_updates", [0, 10**6])
def test_a_failed_upload_stops_training_and_leaves_the_older_checkpoint(training, more_updates):
    training.gate.set()
    with training.checkpoints.saving(zero=0):
        training.update()
    training.failure = OSError("No space left on device")
    with pytest.raises(CaspoError, match="No space left on the disk"), training.checkpoints.saving(zero=0):
        for _ in range(1 + more_updates):
            training.update()
    assert training.written == [1, 2] and training.stored() == [1]
