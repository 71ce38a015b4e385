"""`python -m caspo.cluster.forward PORT INNER_PORT` passes a pod's connections on to a port on its loopback.

SeaweedFS opens an admin port, which asks for no credentials, on whatever address its S3 port has. So the bundled one
listens on loopback alone, and this opens the S3 port and no other.
"""

import asyncio
import signal
import sys
from contextlib import closing, suppress
from functools import partial

CHUNK_BYTES = 2**20


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while data := await reader.read(CHUNK_BYTES):
            writer.write(data)
            await writer.drain()
        writer.write_eof()
    except OSError:
        writer.close()  # which also ends the other direction


async def _connect(inner_port: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError):  # the server is not up, which the client sees as a closed connection
        inner_reader, inner_writer = await asyncio.open_connection("127.0.0.1", inner_port, limit=CHUNK_BYTES)
        with closing(inner_writer):
            requests = asyncio.create_task(_copy(reader, inner_writer))
            # The server closes idle connections, so its end is also the end of one whose client has vanished.
            await _copy(inner_reader, writer)
            requests.cancel()


async def forward(port: int, inner_port: int) -> None:
    terminated = asyncio.Event()
    # A container's first process ignores the signals that it has no handler for.
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, terminated.set)
    with closing(await asyncio.start_server(partial(_connect, inner_port), port=port, limit=CHUNK_BYTES)):
        await terminated.wait()


if __name__ == "__main__":
    asyncio.run(forward(*map(int, sys.argv[1:])))
