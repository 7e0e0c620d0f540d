import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from starlette.testclient import TestClient

from sigsift import SigSiftError, confinement
from sigsift.cli.serve import token as token_command
from sigsift.store.access_token import read_token, replace_token
from sigsift.web import server
from sigsift.web.site import Site, origin_of
from tests.web.clients import gated

PUBLIC = "https://sift.example"
ASSET = "/sift/assets/api.js"


@pytest.fixture
def token(workspace):
    return replace_token(workspace.store.root)


@pytest.fixture
def client(workspace, token):
    with gated(workspace, Site(origin=PUBLIC)) as app:
        yield TestClient(app, PUBLIC, follow_redirects=False)


def sign_in(client, token, name="Zoë; <b>", **fields):
    return client.post("/sign-in", data={"name": name, "token": token, **fields}, headers={"Origin": PUBLIC})


@pytest.fixture(scope="module")
def walked(tmp_path_factory):
    root = tmp_path_factory.mktemp("workspace")
    CliRunner().invoke(token_command, ["-w", str(root)])
    options = {"SIGSIFT_WORKSPACE": str(root), "SIGSIFT_READ_ONLY": "1", "SIGSIFT_URL": PUBLIC}
    command = [sys.executable, "-m", "tests.web.walking"]
    said = subprocess.check_output(
        command, env=os.environ | options, cwd=Path(__file__).parents[2], text=True
    )
    assert (root / ".access-token").read_text() not in said
    return json.loads(said.splitlines()[-1])


def test_every_route_of_the_real_app_refuses_a_stranger_and_answers_a_visitor(walked):
    stranger, visitor = walked["stranger"], walked["visitor"]
    some = {"GET /", "GET /media/x", "PUT /_stcore/upload_file/x/x", "POST /sift/x/act"}
    assert some <= stranger.keys()
    assert (stranger.pop("SOCKET /_stcore/stream"), visitor["SOCKET /_stcore/stream"]) == (1008, 101)
    assert {route: status for route, status in stranger.items() if status != 401} == {}
    assert [route for route, status in visitor.items() if status == 401] == []
    assert walked["confined"]


def test_a_read_only_server_takes_no_upload(walked):
    assert walked["visitor"]["PUT /_stcore/upload_file/x/x"] == 403


def test_the_socket_works_behind_a_proxy_and_looks_up_no_address(walked):
    assert (walked["proxied"], walked["other site"], walked["lookups"]) == (101, 1008, [])


def test_replacing_the_token_closes_an_open_socket(walked):
    assert walked["replaced"] == 1008


@pytest.mark.parametrize(
    ("address", "shared"),
    [
        ("127.0.0.1", False),
        ("localhost", False),
        ("::1", False),
        ("0.0.0.0", True),
        ("::", True),
        (None, True),
    ],
)
def test_any_address_but_loopback_makes_a_server_shared_and_confined(workspace, address, shared):
    with gated(workspace, Site()):
        assert server.prepare(address, None).shared == confinement.confined() == shared


def test_the_token_buys_a_private_cookie_that_does_not_hold_it(client, token):
    reply = sign_in(client, token, back="/explore?dataset=a")
    assert (reply.status_code, reply.headers["location"]) == (303, "/explore?dataset=a")
    for cookie in reply.headers.get_list("set-cookie"):
        assert token not in cookie
        assert {"HttpOnly", "SameSite=lax", "Secure"} <= set(cookie.split("; "))
    assert client.get(ASSET).status_code == 200
    assert 'value="Zoë; &lt;b&gt;"' in client.get("/sign-in").text
    client.post("/sign-in", data={"leave": "yes"})
    assert client.get(ASSET).status_code == 401


@pytest.mark.parametrize("wrong", ["", "guess", "é" * 43])
def test_a_wrong_token_admits_nobody(client, wrong):
    reply = sign_in(client, wrong)
    assert reply.status_code == 401
    assert "not the access token" in reply.text
    assert not client.cookies


def test_signing_in_needs_a_name_and_the_token_in_the_form(client, token):
    assert "needs a name" in sign_in(client, token, " ").text
    assert client.get(ASSET, params={"token": token}).status_code == 401


def test_labels_go_under_the_name_given_whatever_the_headers_say(client, token, pictures):
    sign_in(client, token, "Zoë")
    action = {"key": "k", "op": "label", "name": "x", "group": False, "items": [0]}
    route = f"/sift/{pictures.stored.uid}/act"
    client.post(route, json={"actions": [action]}, headers={"X-SigSift-Visitor": "ada"})
    assert pictures.frame()["author"].dropna().tolist() == ["Zoë"]


@pytest.mark.parametrize("back", ["//other.example", "https://other.example", "/\\other.example", "data:,"])
def test_the_way_back_stays_in_the_app(client, token, back):
    assert sign_in(client, token, back=back).headers["location"] == "/"


def test_replacing_the_token_signs_everybody_out(client, token, workspace):
    sign_in(client, token)
    where = ["-w", str(workspace.store.root)]
    assert CliRunner().invoke(token_command, where).output == f"{token}\n"
    new = CliRunner().invoke(token_command, ["--replace", *where]).output
    assert client.get(ASSET).status_code == sign_in(client, token).status_code == 401
    assert sign_in(client, new).status_code == 303


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_a_token_that_others_can_read_is_void(client, token, workspace):
    file = workspace.store.root / ".access-token"
    assert file.stat().st_mode & 0o777 == 0o600
    file.chmod(0o644)
    assert read_token(workspace.store.root) is None
    assert sign_in(client, token).status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8501", "Origin": PUBLIC, "X-Forwarded-Proto": "https"}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "192.0.2.7:8501"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_a_shared_server_answers_proxies_and_tunnels_but_no_other_site(client, token, headers, status):
    sign_in(client, token)
    cookie = "; ".join(f"{name}={value}" for name, value in client.cookies.items())
    assert client.get(ASSET, headers=headers | {"Cookie": cookie}).status_code == status


def test_a_public_address_is_written_as_browsers_do_and_has_no_path():
    assert origin_of("HTTPS://Sift.example:443/") == PUBLIC
    with pytest.raises(SigSiftError, match="no path"):
        origin_of(f"{PUBLIC}/sift")
