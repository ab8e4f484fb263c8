import http.client
import os
from unittest.mock import Mock

import pytest
import requests
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from core.io.limits import MAX_FILE_BYTES
from core.runtime import server
from tests.helpers import app_server


@pytest.fixture(scope="module")
def address():
    with app_server(TAXALOOM_PASSWORD="sésame") as (address, _):
        yield address


def socket_opens(address, **headers):
    try:
        with connect(
            f"{address.replace('http', 'ws')}/websocket/", additional_headers=headers, proxy=None
        ):
            return True
    except InvalidStatus:
        return False


def test_nothing_is_served_without_the_password(address):
    for path in ("/", "/www/plots.js"):
        assert requests.get(address + path).status_code == 401
        assert requests.get(address + path, auth=("me", "wrong")).status_code == 401
        assert requests.get(address + path, auth=("me", "sésame".encode())).status_code == 200
    assert not socket_opens(address)


def test_the_socket_opens_only_for_the_apps_own_page(address):
    cookie = (
        requests.get(address, auth=("me", "sésame".encode())).headers["set-cookie"].split(";")[0]
    )
    assert socket_opens(address, Cookie=cookie, Origin=address)
    assert not socket_opens(address, Cookie=cookie, Origin="http://another.example")


def test_an_oversized_upload_is_refused_before_its_body_arrives(address):
    cookie = (
        requests.get(address, auth=("me", "sésame".encode())).headers["set-cookie"].split(";")[0]
    )
    connection = http.client.HTTPConnection(address.removeprefix("http://"), timeout=10)
    connection.request(
        "POST", "/", headers={"Cookie": cookie, "Content-Length": MAX_FILE_BYTES + 1}
    )
    assert connection.getresponse().status == 413
    connection.close()


def pretend_to_listen(monkeypatch, host):
    class UnboundSocket(server.socket.socket):
        def getsockname(self):
            return host, 8000

    monkeypatch.setattr(server.socket, "create_server", lambda *_, **__: UnboundSocket())
    monkeypatch.setattr(server.uvicorn, "Config", Mock())
    monkeypatch.setattr(server.uvicorn.Server, "run", lambda *_: None)


@pytest.mark.parametrize(("host", "protected"), [("127.0.0.1", False), ("0.0.0.0", True)])
def test_a_password_is_made_up_beyond_this_machine(monkeypatch, capsys, host, protected):
    monkeypatch.setenv("TAXALOOM_PASSWORD", "")
    pretend_to_listen(monkeypatch, host)
    server.serve(Mock, host, 8000)
    password = os.environ["TAXALOOM_PASSWORD"]
    assert bool(password) == protected
    assert (f"The password is {password}" in capsys.readouterr().out) == protected


def test_open_for_teaching_it_asks_for_no_password(monkeypatch, capsys):
    monkeypatch.setenv("TAXALOOM_PASSWORD", "")
    monkeypatch.setenv("TAXALOOM_OPEN", "")
    pretend_to_listen(monkeypatch, "0.0.0.0")
    server.serve(Mock, "0.0.0.0", 8000, is_open=True)
    assert not os.environ["TAXALOOM_PASSWORD"]
    assert "There is no password" in capsys.readouterr().out


@pytest.mark.parametrize(("flags", "status"), [((), 403), (("--open",), 200)])
def test_without_a_password_only_this_machines_names_are_served(flags, status):
    with app_server(*flags) as (address, _):
        assert requests.get(address).headers["referrer-policy"] == "no-referrer"
        assert requests.get(address, headers={"Host": "elsewhere.example"}).status_code == status
