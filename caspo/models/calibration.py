"""caspo-confidence.json, beside a calibrated model's weights, which it leaves as they are."""

import base64
import zlib
from array import array
from pathlib import Path
from typing import Any

from pydantic import Base64Bytes, BaseModel, ValidationError

from caspo.core.errors import CaspoError
from caspo.method.abstention import Outcome, answering_threshold
from caspo.method.fitted import Recalibration, StepModel

CALIBRATION = "caspo-confidence.json"
NO_PROBE = 0


class Validated(BaseModel):
    """What a strategy made of the validation problems."""

    settings: dict[str, Any]  # with others, these outcomes say nothing certain
    recalibration: Recalibration
    outcomes: list[Outcome]  # before recalibration
    _thresholds: dict[float, float | None] = {}

    def threshold(self, max_error: float) -> float | None:
        """On the confidence before recalibration. None if these outcomes support no such bound."""
        if max_error not in self._thresholds:
            self._thresholds[max_error] = answering_threshold(self.outcomes, max_error)
        return self._thresholds[max_error]


class Calibration(BaseModel):
    # A weight for each token of the vocabulary, as float32 in base64. A position's score is its logits times these.
    probe: Base64Bytes
    steps: StepModel
    whole: StepModel  # for a solution that has ended
    finds_better: bool = True  # false if it picks no better solution than the greedy one, so that CaT should not try
    strategies: dict[str, Validated] = {}

    @property
    def probe_weights(self) -> array:
        return array("f", self.probe)

    @property
    def mark(self) -> int:
        """Tells one probe from another, in 21 bits."""
        return 1 + zlib.crc32(self.probe) % (2**21 - 1)


def encoded_probe(weights: list[float]) -> bytes:
    return base64.b64encode(array("f", weights))


def parse_calibration(data: bytes, where: str) -> Calibration:
    try:
        return Calibration.model_validate_json(data)
    except ValidationError:
        raise CaspoError(f"{where} is damaged. Restore it, or delete it and run `caspo calibrate`.") from None


def read_calibration(folder: Path) -> Calibration | None:
    file = folder / CALIBRATION
    return parse_calibration(file.read_bytes(), str(file)) if file.is_file() else None
