"""Runs inside a vLLM that CASPO puts to sleep, which is told of these two classes as it starts."""

import secrets
from typing import Any

from caspo.engines.probe import forget_served_models


class Reloading:
    """vLLM adds this method to each of its workers."""

    def caspo_load(self: Any, folder: str) -> None:
        self.reload_weights(weights_path=folder)
        forget_served_models()


class KeyOnEveryPath:
    """vLLM asks for its key only under /v1, so any user of the machine could put it to sleep or replace its weights."""

    def __init__(self, app: Any) -> None:
        self.app = app

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        from starlette.responses import Response

        if scope["type"] == "http":
            (key,) = scope["app"].state.args.api_key
            if not secrets.compare_digest(dict(scope["headers"]).get(b"authorization", b""), f"Bearer {key}".encode()):
                await Response(status_code=401)(scope, receive, send)
                return
        await self.app(scope, receive, send)
