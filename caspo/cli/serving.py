"""`caspo serve`."""

from typing import Annotated

import typer

from caspo.cli.options import ModelOption, Overrides
from caspo.serving.settings import KEY_VARIABLE, ServerSettings

HOST_HELP = f"Any address but loopback needs a key in {KEY_VARIABLE}."
QUEUE_HELP = "Requests that may be answered or wait at once. More get 429."
POLL_HELP = "How often models:/NAME@ALIAS is looked up."
CHATS_HELP = "Under search.max_error, accept system turns and earlier turns, as the validation problems had them."


def serve(
    model: ModelOption,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = ServerSettings.port,
    host: Annotated[str, typer.Option(help=HOST_HELP)] = ServerSettings.host,
    strategy: Annotated[str, typer.Option(help="For a request that names none.")] = ServerSettings.strategy,
    max_requests: Annotated[int, typer.Option(min=1, help=QUEUE_HELP)] = ServerSettings.max_requests,
    poll_seconds: Annotated[float, typer.Option(min=0.1, max=86400, help=POLL_HELP)] = ServerSettings.poll_seconds,
    calibrated_on_chats: Annotated[bool, typer.Option("--calibrated-on-chats", help=CHATS_HELP)] = False,
    overrides: Overrides = None,
) -> None:
    """Serve a model behind OpenAI's chat API, with each answer's confidence. Prints the base URL once it is ready."""
    from caspo.serving.app import open_server

    settings = ServerSettings(
        model, strategy, overrides or (), host, port, max_requests, poll_seconds, calibrated_on_chats
    )
    with open_server(settings) as server:
        print(server.url, flush=True)
        server.run()
