"""Tie the worker processes to the life of the server."""

from shiny import App
from starlette.types import ASGIApp, Receive, Scope, Send

from core.runtime.workers import Workers


def with_workers(app: App, workers: Workers) -> ASGIApp:
    """Warm a worker as the server starts, and end them all as it stops."""
    app.on_shutdown(workers.close)

    async def hosted(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            workers.keep_one_warm()
        await app(scope, receive, send)

    return hosted
