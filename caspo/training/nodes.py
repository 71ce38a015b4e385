"""Brings a run's nodes together at the first one's key-value store, and notices when one of them is gone.

torchrun's rendezvous uses the same store next. It cannot do the waiting, since it hears no signal while it waits.
"""

import ipaddress
import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

from caspo.core.errors import CaspoError, CrashError
from caspo.core.progress import say
from caspo.recipe.schema import TrainSettings
from caspo.training.endings import RESUME, TERMINATED

if TYPE_CHECKING:
    from torch.distributed import TCPStore

LOOPBACK = "127.0.0.1"
PATIENCE = timedelta(minutes=150)  # for a node that starts late, and for a rank that downloads or uploads a model
SILENCE = timedelta(minutes=1)  # a node that gives no sign of life for this long is gone
POLL_SECONDS, LOOK_AT_THE_RUN_SECONDS = 0.1, 10
_VARIABLES = ("PET_NODE_RANK", "PET_MASTER_ADDR", "PET_MASTER_PORT")
_VERDICT, _GO, _STOP = "caspo/verdict", "go", "stop"


@dataclass(frozen=True)
class Node:
    """This machine's place among the nodes. The first one listens at `address` and `port`."""

    number: int = 0
    count: int = 1
    address: str = LOOPBACK
    port: int = 0  # any that is free

    @property
    def on_loopback(self) -> bool:
        with suppress(ValueError):
            return ipaddress.ip_address(self.address).is_loopback
        return self.address == "localhost"


def this_node(settings: TrainSettings) -> Node:
    if settings.nodes == 1:
        return Node()
    if missing := [name for name in _VARIABLES if not os.environ.get(name)]:
        raise CaspoError(
            f"train.nodes is {settings.nodes}, but this node lacks {', '.join(missing)}. Run the stage on every "
            f"node with {', '.join(_VARIABLES)} in its environment, or set train.nodes to 1."
        )
    number, address, port = (os.environ[name] for name in _VARIABLES)
    if not (number.isdecimal() and int(number) < settings.nodes):
        raise CaspoError(f"PET_NODE_RANK is {number!r}. With this train.nodes, give 0 to {settings.nodes - 1}.")
    if not (port.isdecimal() and 0 < int(port) < 2**16):
        raise CaspoError(f"PET_MASTER_PORT is {port!r}. Give a port from 1 to 65535, the same on every node.")
    return Node(int(number), settings.nodes, address, int(port))


def is_first_node(settings: TrainSettings) -> bool:
    return settings.nodes == 1 or os.environ.get("PET_NODE_RANK", "0") == "0"


def require_one_node(settings: TrainSettings) -> None:
    if settings.nodes > 1:
        raise CaspoError(
            f"train.nodes is {settings.nodes}, but a whole run takes place on one machine. Set train.nodes to 1, "
            "or use a cluster, or run `caspo stage sft` and `caspo stage train` on every node."
        )


def _listen(node: Node) -> "TCPStore":
    """Left to itself, the store listens on every address. `multi_tenant` has torchrun use this one, not a second."""
    from torch.distributed import DistError, TCPStore

    host, port, listener = LOOPBACK, node.port, None  # so the first node never needs its own name to resolve
    try:
        if node.on_loopback:
            family = socket.AF_INET6 if ":" in node.address else socket.AF_INET
            bound = socket.create_server((node.address, node.port), family=family)
            (host, port, *_), listener = bound.getsockname(), bound.detach()
        return TCPStore(host, port, is_master=True, timeout=SILENCE, multi_tenant=True, master_listen_fd=listener)
    except (OSError, DistError) as error:
        raise CrashError(f"Training cannot listen on port {node.port} ({error}). Choose a free one.") from error


def _connect(node: Node) -> "TCPStore | None":
    """None while the first node's name does not resolve, nothing listens there, or an earlier attempt still does."""
    from torch.distributed import DistError, TCPStore

    with suppress(OSError, DistError):
        socket.create_connection((node.address, node.port), timeout=1).close()
        store = TCPStore(node.address, node.port, timeout=SILENCE)
        if not store.check([_VERDICT]):
            return store
    return None


class Meeting:
    def __init__(self, node: Node) -> None:
        self.node = node
        self._store = _listen(node) if node.number == 0 else None
        self._signs: dict[int, tuple[int, float]] = {}  # node -> how many signs of life it has given, and since when

    @property
    def endpoint(self) -> str:
        assert self._store
        host = self._store.host
        return f"{f'[{host}]' if ':' in host else host}:{self._store.port}"

    def _verdict(self, stopping: bool) -> str | None:
        """The first verdict stands, so either all nodes start their ranks or none does."""
        from torch.distributed import DistError

        self._store = self._store or _connect(self.node)
        if self._store:
            try:
                self._store.add(f"caspo/node-{self.node.number}", 1)
                everyone = self._store.check([f"caspo/node-{number}" for number in range(self.node.count)])
                if stopping or everyone or self._store.check([_VERDICT]):
                    return self._store.compare_set(_VERDICT, "", _STOP if stopping else _GO).decode()
            except DistError:
                self._store = None  # the first node is gone, and its replacement may come
        return _STOP if stopping else None

    def wait_for_all(self, stop: threading.Event, finished: Callable[[], bool]) -> bool:
        """False if the work was `finished` meanwhile, by an earlier attempt that was still uploading its result."""
        node, started = self.node, time.monotonic()
        looked = started
        if node.count > 1:
            say(f"Node {node.number} of {node.count} is waiting for the others at {node.address}:{node.port}")
        while not (verdict := self._verdict(stop.is_set())):
            if time.monotonic() - looked > LOOK_AT_THE_RUN_SECONDS:
                if finished():
                    return False
                looked = time.monotonic()
            if looked - started > PATIENCE.total_seconds():
                raise CrashError(
                    f"The {node.count} nodes (train.nodes) did not all reach {node.address}:{node.port} within "
                    f"{PATIENCE}. Check that each has started and may connect there."
                )
            time.sleep(POLL_SECONDS)
        if verdict == _STOP:
            if node.number == 0 and node.count > 1:
                time.sleep(10 * POLL_SECONDS)  # the others read the verdict from this process
            raise SystemExit(TERMINATED)
        return True

    def lost_node(self) -> CrashError | None:
        """Call it often. NCCL may wait for a dead peer until its timeout, and gloo for one that went without a word.

        The first node watches the others, and they watch its store.
        """
        from torch.distributed import DistError

        assert self._store
        try:
            self._store.add(f"caspo/node-{self.node.number}", 1)
            for number in range(1, self.node.count) if self.node.number == 0 else []:
                signs, now = self._store.add(f"caspo/node-{number}", 0), time.monotonic()
                before, since = self._signs.get(number, (None, now))
                self._signs[number] = signs, since if signs == before else now
                if signs == before and now - since > SILENCE.total_seconds():
                    return _lost(number)
        except DistError:
            return _lost(0)
        return None


def _lost(number: int) -> CrashError:
    return CrashError(f"Training lost contact with node {number}, whose own log may say why. {RESUME}")
