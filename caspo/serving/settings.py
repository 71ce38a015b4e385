"""What `caspo serve` is told. This imports no web framework, so the command line can read the defaults."""

from collections.abc import Sequence
from dataclasses import dataclass

KEY_VARIABLE = "CASPO_API_KEY"


@dataclass(frozen=True)
class ServerSettings:
    model: str
    strategy: str = "cat"  # for a request that names none
    overrides: Sequence[str] = ()
    host: str = "127.0.0.1"
    port: int = 8000
    max_requests: int = 512  # being answered, or waiting for the engine
    poll_seconds: float = 10
    calibrated_on_chats: bool = False  # so a request's system turn and earlier turns leave the bound standing
