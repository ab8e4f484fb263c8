"""What every request passes before it reaches the app."""

import base64
import os
import re
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from core.base.errors import InputError
from core.io.limits import check_file_size
from core.runtime.host import Host

PASSWORD_VARIABLE = "TAXALOOM_PASSWORD"
_COOKIE = "taxaloom_pass"


class Gate:
    """Asks for the password if one is set, and refuses foreign websockets and oversized uploads."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._password = os.environ.get(PASSWORD_VARIABLE, "").encode()
        self._is_open = Host.from_environment().open
        self._pass = secrets.token_urlsafe()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Not every browser repeats a typed password for a websocket, but all send cookies.
        async def send_with_pass(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["referrer-policy"] = "no-referrer"  # the address is the project's key
                if self._password:
                    headers.append(
                        "set-cookie", f"{_COOKIE}={self._pass}; HttpOnly; SameSite=Strict"
                    )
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
        if not (self._password or self._is_open or _is_local_name(headers.get("host", ""))):
            return PlainTextResponse(
                f"To serve TaxaLoom under a name, set {PASSWORD_VARIABLE} or start it with --open.",
                403,
            )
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


def _is_local_name(host: str) -> bool:
    """Any other name is a proxy, or a hostile site that points its name at this machine."""
    return bool(re.fullmatch(r"(?:localhost|127(?:\.\d+){3}|\[::1\])(?::\d+)?", host))
