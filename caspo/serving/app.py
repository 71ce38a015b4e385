"""The routes, and the server around them."""

import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from socket import socket
from typing import Any

import uvicorn
from fastapi import Depends, FastAPI, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.routing import Route

from caspo.core.running import handling
from caspo.engines.endpoint import key_from
from caspo.serving.access import check_access, listen
from caspo.serving.completions import Completions
from caspo.serving.errors import ApiError
from caspo.serving.following import ServedModel
from caspo.serving.metrics import Metrics
from caspo.serving.settings import KEY_VARIABLE, ServerSettings

IDLE_SECONDS = 620  # longer than clients and load balancers keep a connection, so none is closed as they reuse it


def make_app(served: ServedModel, key: str) -> FastAPI:
    app, metrics = FastAPI(openapi_url=None), Metrics(served)

    async def allowed(request: Request) -> None:
        check_access(request.headers, key)

    def listed() -> dict[str, Any]:
        return {
            "id": served.settings.model,
            "object": "model",
            "created": served.current.loaded_at,
            "owned_by": "caspo",
        }

    app.routes.append(Route("/v1/chat/completions", Completions(served, metrics, key), methods=["POST"]))

    @app.get("/v1/models", dependencies=[Depends(allowed)])
    async def models() -> dict[str, Any]:
        return {"object": "list", "data": [listed()]}

    @app.get("/v1/models/{_:path}", dependencies=[Depends(allowed)])
    async def model() -> dict[str, Any]:
        """Every name stands for the one model, as it does in a chat request."""
        return listed()

    @app.get("/metrics", dependencies=[Depends(allowed)])
    async def scraped() -> Response:
        return Response(metrics.text(), media_type=CONTENT_TYPE_LATEST)

    @app.get("/health")
    async def health() -> dict[str, str]:
        if not served.healthy:
            raise ApiError("The engine has failed. Restart the server.", code="engine_failed", status=503)
        return {"status": "ok"}

    @app.exception_handler(ApiError)
    async def refused(_: Request, error: ApiError) -> Response:
        return error.response()

    @app.exception_handler(HTTPException)
    async def no_such_route(_: Request, error: HTTPException) -> Response:
        message = "This server has POST /v1/chat/completions, and GET /v1/models, /health and /metrics."
        return ApiError(message, code="unknown_url", status=error.status_code).response()

    return app


@dataclass(frozen=True)
class Server:
    served: ServedModel
    http: uvicorn.Server
    listener: socket

    @property
    def url(self) -> str:
        host, port = self.listener.getsockname()[:2]
        return f"http://[{host}]:{port}/v1" if ":" in host else f"http://{host}:{port}/v1"

    def run(self) -> None:
        """Until SIGTERM or Ctrl-C, after which the requests in flight are still answered."""
        self.http.run([self.listener])


@contextmanager
def open_server(settings: ServerSettings) -> Iterator[Server]:
    """The port is taken first, so that a wrong one is refused before the model loads."""
    key = key_from(KEY_VARIABLE)
    with (
        handling(signal.SIGTERM, lambda *_: sys.exit(0)),  # uvicorn raises it again, and the engine has yet to close
        listen(settings.host, settings.port, key) as listener,
        closing(ServedModel(settings)) as served,
    ):
        config = uvicorn.Config(
            make_app(served, key), log_config=None, access_log=False, ws="none", timeout_keep_alive=IDLE_SECONDS
        )
        yield Server(served, uvicorn.Server(config), listener)
