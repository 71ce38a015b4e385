"""Seeds by hash, so that they depend on neither order, sharding nor neighbouring seeds."""

import hashlib
import json


def derive_seed(*parts: str | int) -> int:
    """A 31-bit seed for one use, such as (run seed, "generate", round, problem id, sample)."""
    return int.from_bytes(hashlib.sha256(json.dumps(parts).encode()).digest()[:4]) >> 1
