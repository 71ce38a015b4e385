"""The manifest that is written last and makes a folder of files an artifact."""

import hashlib
import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from caspo.core.errors import CaspoError

FORMAT = 1
# No part may start with a dot, so a manifest cannot name anything outside its own folder.
RelativeName = Annotated[str, Field(pattern=r"^[^./\\][^/\\]*(/[^./\\][^/\\]*)*$")]


class UnreadableManifestError(CaspoError):
    """A manifest.json that is damaged, or that is some other program's."""


def digest_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Manifest(BaseModel):
    format: int = FORMAT
    fingerprint: str  # of settings and inputs
    settings: dict[str, Any]
    inputs: dict[str, str]  # artifact path -> digest
    # Named after its contents, so that two attempts at one stage cannot mix their files.
    folder: Annotated[str, Field(pattern=r"^[0-9a-f]+$")]
    files: dict[RelativeName, str]  # name -> SHA-256
    stats: dict[str, Any]
    seconds: float

    @property
    def digest(self) -> str:
        return digest_of([self.fingerprint, self.files])

    @classmethod
    def parse(cls, data: bytes, uri: str) -> "Manifest":
        try:
            raw = json.loads(data)
            if raw["format"] > FORMAT:
                raise CaspoError(f"{uri} has format {raw['format']}, and this CASPO reads up to {FORMAT}. Upgrade it.")
            return cls.model_validate(raw)
        except (ValueError, KeyError, TypeError, ValidationError) as error:
            raise UnreadableManifestError(
                f"{uri} is damaged, or is not CASPO's. If it is your own, choose another --out. "
                "Otherwise delete it and run again to redo that stage."
            ) from error
