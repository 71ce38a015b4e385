"""Which data-parallel replica takes a request.

The engines' own data parallelism deals requests out by turn or by load, so a continued step would seldom reach the
replica that has its prefix cached.
"""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile

BLOCK = 16  # tokens
REMEMBERED = 65_536  # blocks for each replica: about what an 80 GB card caches of a 7B model


class Router:
    """Prefers the replica that has seen most of a prompt, unless it is more than `slack` requests behind another."""

    def __init__(self, replicas: int, slack: int) -> None:
        self.slack = slack
        self.loads = [0] * replicas
        self._seen: list[OrderedDict[int, None]] = [OrderedDict() for _ in range(replicas)]

    @contextmanager
    def route(self, prompt_ids: list[int]) -> Iterator[int]:
        replica = self._choose(prompt_ids) if len(self.loads) > 1 else 0
        self.loads[replica] += 1
        try:
            yield replica
        finally:
            self.loads[replica] -= 1

    def _choose(self, prompt_ids: list[int]) -> int:
        prefixes = [0]
        for end in range(BLOCK, len(prompt_ids) + 1, BLOCK):
            prefixes.append(hash((prefixes[-1], *prompt_ids[end - BLOCK : end])))
        del prefixes[0]

        def merit(replica: int) -> tuple[int, int]:
            return len(list(takewhile(self._seen[replica].__contains__, prefixes))), -self.loads[replica]

        limit = min(self.loads) + self.slack
        replica = max((replica for replica, load in enumerate(self.loads) if load <= limit), key=merit)
        seen = self._seen[replica]
        for prefix in prefixes:
            seen[prefix] = None
            seen.move_to_end(prefix)
        while len(seen) > REMEMBERED:
            seen.popitem(last=False)
        return replica
