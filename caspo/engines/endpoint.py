"""JSON over HTTP, with a cap on requests in flight and retries while the server is busy or away."""

import asyncio
import logging
import os
import random
import re
from collections.abc import Callable
from typing import Any, Self

import httpx

from caspo.core.errors import CaspoError, CrashError

log = logging.getLogger(__name__)

FIRST_DELAY, LONGEST_DELAY = 0.5, 30.0  # seconds between tries, doubling
LONGEST_RETRY_AFTER = 300.0
PATIENCE, PATIENCE_PER_TOKEN = 300.0, 1.0  # seconds of silence after which a reply is given up
COMMAND_PATIENCE = 1800.0  # enough to read a large model's weights


class Refused(CaspoError):
    """An answer that asking again would not change."""

    def __init__(self, message: str, status: int, detail: str) -> None:
        super().__init__(message)
        self.status, self.detail = status, detail


def key_from(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[!-~]*", key):  # the HTTP library would quote such a key in its error
        raise CaspoError(f"{variable} holds a space or a character that no header can carry. Set it to the key alone.")
    return key


class Endpoint:
    """`key_name` says where the key comes from. `watch` raises if the server is known to be gone for good."""

    def __init__(
        self,
        url: str,
        *,
        key: str,
        key_name: str,
        concurrency: int,
        retries: int,
        watch: Callable[[], None] = lambda: None,
        use_proxy: bool = True,
    ) -> None:
        self.url = url.rstrip("/")
        self._key, self._key_name, self._retries, self._watch = key, key_name, retries, watch
        self._options: dict[str, Any] = {
            "headers": {"Authorization": f"Bearer {key}"} if key else {},
            "verify": httpx.create_ssl_context(),
            "trust_env": use_proxy,
        }
        self._slots = asyncio.Semaphore(concurrency)
        # One client for each slot: a shared pool looks at all its connections several times for every request.
        self._idle: list[httpx.AsyncClient] = []
        self._clients: list[httpx.AsyncClient] = []
        self._warned_until = 0.0

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for client in self._clients:
            await client.aclose()

    async def call(self, path: str, body: Any = None, *, tokens: int = 0, retries: int | None = None) -> Any:
        """GET, or POST if there is a body. `tokens` is how many the server may generate before it answers."""
        seconds, retries = PATIENCE + PATIENCE_PER_TOKEN * tokens, self._retries if retries is None else retries
        response = await self._request("POST" if body else "GET", path, body, seconds, retries)
        try:
            return response.json()
        except ValueError:
            raise CaspoError(f"{response.url} did not answer in JSON. Check the address.") from None

    async def command(self, path: str, body: Any = None) -> None:
        """A POST that changes the server's state. It is sent once, and only its status is read."""
        await self._request("POST", path, body, COMMAND_PATIENCE, retries=0)

    async def _request(self, method: str, path: str, body: Any, seconds: float, retries: int) -> httpx.Response:
        async with self._slots:  # held while backing off, so that a busy server gets fewer requests
            if not self._idle:
                self._clients.append(httpx.AsyncClient(**self._options))
                self._idle.append(self._clients[-1])
            client = self._idle.pop()
            try:
                timeout = httpx.Timeout(seconds, connect=10)
                request = client.build_request(method, self.url + path, json=body, timeout=timeout)
                return self._accepted(await self._send(client, request, retries))
            finally:
                self._idle.append(client)

    async def _send(self, client: httpx.AsyncClient, request: httpx.Request, retries: int) -> httpx.Response:
        silences, tries, backoff = 0, 0, FIRST_DELAY
        while True:
            tries += 1
            delay = backoff * random.uniform(0.75, 1.25)
            try:
                response = await client.send(request)
            except httpx.RequestError as error:
                fault = f"{type(error).__name__} {self._redact(str(error))}".strip()
                silences += isinstance(error, httpx.ReadTimeout)
            else:
                if response.status_code not in (408, 429) and response.status_code < 500:
                    return response
                fault = f"{response.status_code} {self._redact(response.text)}".strip()
                if (asked := response.headers.get("Retry-After", "")).isdecimal():
                    delay = max(delay, min(float(asked), LONGEST_RETRY_AFTER))
            self._watch()
            if tries > retries or silences > 1:
                raise CrashError(
                    f"{request.url} gave no answer in {tries} tries ({fault}). "
                    "Check the address and the server, then run again: finished work is kept."
                )
            self._warn(fault)
            await asyncio.sleep(delay)
            backoff = min(2 * backoff, LONGEST_DELAY)

    def _warn(self, fault: str) -> None:
        """Hundreds of requests fail together, and one line says it."""
        if (now := asyncio.get_running_loop().time()) >= self._warned_until:
            self._warned_until = now + LONGEST_DELAY
            log.warning("%s is busy or away (%s); trying again", self.url, fault)

    def _accepted(self, response: httpx.Response) -> httpx.Response:
        status = response.status_code
        if status in (401, 403):  # these replies often quote a part of the key
            raise CaspoError(f"{response.url} answered {status}. Set {self._key_name} to a key that it accepts.")
        if not response.is_success:
            detail = self._redact(response.text)
            raise Refused(f"{response.url} answered {status}: {detail}", status, detail)
        return response

    def _redact(self, text: str) -> str:
        return " ".join((text.replace(self._key, "[key]") if self._key else text).split())[:500]
