"""How ranks end."""

import atexit
import os
import signal

import pytest

from caspo.core.errors import CaspoError
from caspo.recipe.schema import TrainSettings
from caspo.training.launch import on_ranks

ONE = TrainSettings(zero=2, device="cpu")


def test_a_rank_that_has_finished_cannot_be_aborted_by_its_interpreters_shutdown():
    """The process group's threads do that now and then. Here it would happen every time."""
    assert on_ranks(ONE, atexit.register, os.abort) is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ((signal.raise_signal, signal.SIGKILL), r"rank 0 was ended by signal 9 .* out of memory\. Run again"),
        ((int, "many"), r"rank 0 failed at \S+ with ValueError: .*'many'"),
    ],
)
def test_a_ranks_failure_is_one_message(call, message, capfd):
    with pytest.raises(CaspoError, match=message):
        on_ranks(ONE, *call)
    assert "Traceback" not in capfd.readouterr().err
