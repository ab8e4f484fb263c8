"""What every request passes before it reaches the app."""

import base64
import os
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from core.base.errors import InputError
from core.io.limits import check_file_size

PASSWORD_VARIABLE = "TAXALOOM_PASSWORD"
_COOKIE = "taxaloom_pass"


class Gate:
    """Asks for the password if one is set, and refuses foreign websockets and oversized uploads."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._password = os.environ.get(PASSWORD_VARIABLE, "").encode()
        self._pass = secrets.token_urlsafe()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Not every browser repeats a typed password for a websocket, but all send cookies.
        async def send_with_pass(message: Message) -> None:
            if self._password and message["type"] == "http.response.start":
                cookie = f"{_COOKIE}={self._pass}; HttpOnly; SameSite=Strict"
                MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        refusal = None if scope["type"] == "lifespan" else self._refusal(HTTPConnection(scope))
        if refusal is None:
            await self._app(scope, receive, send_with_pass)
        elif scope["type"] == "websocket":
            await WebSocketClose(1008)(scope, receive, send)
        else:
            await refusal(scope, receive, send)

    def _refusal(self, request: HTTPConnection) -> PlainTextResponse | None:
        headers = request.headers
        if self._password and not self._knows_password(request):
            challenge = {"WWW-Authenticate": 'Basic realm="TaxaLoom", charset="UTF-8"'}
            return PlainTextResponse("Enter any user name, and the password.", 401, challenge)
        if request.scope["type"] == "websocket" and "origin" in headers:
            own_names = (headers.get("host"), headers.get("x-forwarded-host"))
            if urlsplit(headers["origin"]).netloc not in own_names:
                return PlainTextResponse("This page belongs to another site.", 403)
        if "transfer-encoding" in headers:
            return PlainTextResponse("An upload must state its length.", 411)
        try:
            check_file_size(int(headers.get("content-length", 0)))
        except InputError as error:
            return PlainTextResponse(str(error), 413)
        return None

    def _knows_password(self, request: HTTPConnection) -> bool:
        if secrets.compare_digest(request.cookies.get(_COOKIE, "").encode(), self._pass.encode()):
            return True
        try:
            typed = base64.b64decode(
                request.headers.get("authorization", "").removeprefix("Basic ")
            )
        except ValueError:
            return False
        return secrets.compare_digest(typed.partition(b":")[2], self._password)
