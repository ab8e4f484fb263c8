"""Tie the lab's workers and chores to the life of the server."""

from shiny import App
from starlette.types import ASGIApp, Receive, Scope, Send

from core.projects.lab import Lab


def with_lab(app: App, lab: Lab) -> ASGIApp:
    """Start the lab as the server starts, and close it as the server stops."""
    app.on_shutdown(lab.close)

    async def hosted(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            lab.start()
        await app(scope, receive, send)

    return hosted
