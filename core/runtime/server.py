"""Start the web server."""

import ipaddress
import os
import secrets
import socket
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

from core.base.errors import InputError
from core.runtime.gate import PASSWORD_VARIABLE
from core.runtime.host import PREFIX, Host


def serve(load: Callable[[], ASGIApp], host: str, port: int, *, is_open: bool = False) -> None:
    """Take the address, then load the app. Beyond this machine it needs a password."""
    if port not in range(2**16):
        raise InputError(f"Cannot listen on port {port}. Choose a --port from 0 to 65535.")
    if is_open:
        os.environ[f"{PREFIX}OPEN"] = "1"
    is_open = Host.from_environment().open
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another --host or --port."
        ) from error
    # asyncio sets this only on sockets of its own making; without it each reply can wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address, port = listener.getsockname()[:2]
    is_exposed = not (
        ipaddress.ip_address(address).is_loopback or os.environ.get(PASSWORD_VARIABLE)
    )
    if is_exposed and is_open:
        print("There is no password: anyone who can reach this machine can use TaxaLoom.")
    elif is_exposed:
        password = os.environ[PASSWORD_VARIABLE] = secrets.token_urlsafe(12)
        print(f"The password is {password} (set {PASSWORD_VARIABLE} to choose your own).")
    shown = f"[{host}]" if ":" in host else host
    print(f"TaxaLoom is starting at http://{shown}:{port} (Ctrl-C stops it).", flush=True)
    config = uvicorn.Config(load(), log_level="warning", timeout_graceful_shutdown=2)
    with listener:
        uvicorn.Server(config).run([listener])
