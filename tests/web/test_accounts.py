import asyncio
import http.client
import os
import socket
import subprocess
import sys
from contextlib import closing

import pytest

from sigsift.web.accounts import OwnConnections
from tests.browser.driving import App

AS_NOBODY = """
import encodings.idna, http.client, os, sys
os.setuid(65534)
connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
connection.request("GET", "/", headers={"Accept": "text/html"})
reply = connection.getresponse()
print(reply.status, b"Access token" in reply.read())
"""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with App(tmp_path_factory.mktemp("workspace")) as app:
        yield app


def status(app, headers):
    with closing(http.client.HTTPConnection("127.0.0.1", app.port)) as connection:
        connection.request("GET", "/", headers={"Host": f"localhost:{app.port}"} | headers)
        return connection.getresponse().status


def test_the_owners_own_program_needs_no_token(app):
    assert status(app, {}) == 200


@pytest.mark.parametrize(
    "headers",
    [{"X-Forwarded-For": "127.0.0.1"}, {"Forwarded": "for=x"}, {"Via": "1.1 x"}, {"Host": "localhost:9"}],
)
def test_the_owners_proxy_lets_nobody_in(app, headers):
    assert status(app, headers) == 401


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="only root can change account")
def test_another_account_is_asked_for_the_token(app):
    assert (
        subprocess.check_output([sys.executable, "-c", AS_NOBODY, str(app.port)], text=True) == "401 True\n"
    )


def test_a_connection_is_checked_once_and_a_later_one_from_its_port_anew():
    own = OwnConnections()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = listener.getsockname()
        scope = {"server": server, "headers": [(b"host", f"localhost:{server[1]}".encode())]}
        with socket.create_connection(server) as connection:
            first, later = connection.getsockname(), connection.getsockname()
            assert asyncio.run(own.include(scope | {"client": first}))
        assert asyncio.run(own.include(scope | {"client": first}))
        assert not asyncio.run(own.include(scope | {"client": later}))
