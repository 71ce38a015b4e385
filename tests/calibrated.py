"""Calibrations that are written by hand."""

from caspo.method.fitted import FIGURES, StepModel
from caspo.models.calibration import CALIBRATION, Calibration, encoded_probe

BY_SCORE_ALONE = StepModel([0] * FIGURES, 0)


def calibration_with(probe, whole=BY_SCORE_ALONE):
    return Calibration(probe=encoded_probe(probe), steps=BY_SCORE_ALONE, whole=whole)


def add_probe(folder, probe):
    (folder / CALIBRATION).write_text(calibration_with(probe).model_dump_json())
    return folder
