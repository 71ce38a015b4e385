"""POST /v1/chat/completions: a request from its body to its last byte, or to the moment that its client leaves."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fastapi import Request
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from caspo.inference.answering import Answer
from caspo.serving.access import check_access
from caspo.serving.admission import Work
from caspo.serving.chat import ChatRequest, parse_request
from caspo.serving.errors import ApiError
from caspo.serving.following import ServedModel
from caspo.serving.metrics import Metrics
from caspo.serving.replies import KEEP_ALIVE, Reply, event
from caspo.serving.version import Version

log = logging.getLogger(__name__)

MAX_BODY_BYTES = 2 * 2**20
KEEP_ALIVE_SECONDS = 10  # a proxy closes a stream that stays silent through a long search
CLIENT_LEFT = 499  # as nginx counts it
STREAM_HEADERS = [
    (b"content-type", b"text/event-stream"),
    (b"cache-control", b"no-cache"),
    (b"x-accel-buffering", b"no"),
]


async def _read_chat(request: Request) -> ChatRequest:
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise ApiError("Send the header `Content-Type: application/json`.", code="unsupported_media_type", status=415)
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > MAX_BODY_BYTES:
            message = f"The body is over the limit of {MAX_BODY_BYTES // 2**20} MiB. Shorten the messages."
            raise ApiError(message, code="request_too_large", status=413)
    return parse_request(bytes(body))


async def _until_the_client_leaves(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


class Completions:
    """An ASGI application, since a framework's handler is neither told that its client has left nor cancelled."""

    def __init__(self, served: ServedModel, metrics: Metrics, key: str) -> None:
        self._served, self._metrics, self._key = served, metrics, key
        self._in_flight = 0
        metrics.in_flight.set_function(lambda: self._in_flight)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive, send)
        try:
            check_access(request.headers, self._key)
            status = await self._while_the_client_stays(await _read_chat(request), request, send)
        except ClientDisconnect:
            status = CLIENT_LEFT
        except ApiError as error:
            status = error.status
            await error.response()(scope, receive, send)
        self._metrics.requests.labels(status).inc()

    async def _while_the_client_stays(self, chat: ChatRequest, request: Request, send: Send) -> int:
        replying = asyncio.create_task(self._reply(chat, request, send))
        leaving = asyncio.create_task(_until_the_client_leaves(request.receive))
        try:
            await asyncio.wait([replying, leaving], return_when=asyncio.FIRST_COMPLETED)
            return replying.result() if replying.done() else CLIENT_LEFT
        finally:
            replying.cancel()
            leaving.cancel()

    @contextmanager
    def _place_in_the_queue(self) -> Iterator[None]:
        if self._in_flight >= (limit := self._served.settings.max_requests):
            raise ApiError(f"The queue is full, at {limit} requests. Try again.", code="queue_full", status=429)
        self._in_flight += 1
        try:
            yield
        finally:
            self._in_flight -= 1

    async def _reply(self, chat: ChatRequest, request: Request, send: Send) -> int:
        with self._place_in_the_queue(), self._served.lease() as version:
            reply = Reply(version.name, await version.admit(chat))
            if chat.stream:
                return await self._stream(version, reply, chat.stream_options.include_usage, send)
            answer = await self._answer(version, reply.work)
        await JSONResponse(reply.whole(answer))(request.scope, request.receive, send)
        return 200

    async def _answer(self, version: Version, work: Work, on_text: Callable[[str], None] | None = None) -> Answer:
        started = time.monotonic()
        try:
            answer = await version.answer(work, on_text)
        except Exception:  # its message may name the server's own files and addresses
            log.exception("%s could not answer a request", version.name)
            self._served.note_failure()
            raise ApiError(
                "The model failed. The server's log has the cause.", code="model_error", status=500
            ) from None
        self._metrics.record(answer, work.prompt_tokens, time.monotonic() - started)
        return answer

    async def _stream(self, version: Version, reply: Reply, with_usage: bool, send: Send) -> int:
        async def write(text: str, more: bool = True) -> None:
            await send({"type": "http.response.body", "body": text.encode(), "more_body": more})

        await send({"type": "http.response.start", "status": 200, "headers": STREAM_HEADERS})
        await write(reply.chunk({"role": "assistant", "content": ""}))
        texts, relayed = asyncio.Queue[str | None](), False
        answering = asyncio.create_task(self._answer(version, reply.work, texts.put_nowait))
        answering.add_done_callback(lambda _: texts.put_nowait(None))
        try:
            while True:
                try:
                    async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                        text = await texts.get()
                except TimeoutError:
                    await write(KEEP_ALIVE)
                    continue
                if text is None:
                    await write(reply.last_chunks(answering.result(), relayed, with_usage), more=False)
                    return 200
                relayed = True
                await write(reply.chunk({"content": text}))
        except ApiError as error:
            await write(event(error.body), more=False)
            return error.status
        finally:
            answering.cancel()
