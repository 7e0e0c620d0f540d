import os
import secrets
from unittest import mock

import httpx2
import pytest

pytest.importorskip("authlib", reason="needs sigsift[login]")

from sigsift import Workspace
from tests.browser.driving import App
from tests.web.clients import signed_in
from tests.web.provider import CLIENT, provider

SECRETS = """[auth]
redirect_uri = "{app}/oauth2callback"
cookie_secret = "{secret}"
client_id = "{client}"
client_secret = "unused"
server_metadata_url = "{provider}/.well-known/openid-configuration"
client_kwargs = {{ timeout = 120 }}
"""
ADMITTED = ["--admit=Ada@example.org", "--admit=@team.example", "--admit=id-7"]


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    root = Workspace(folder / "workspace").store.root
    app = App(root, cwd=folder, options=["--read-only", *ADMITTED])
    with provider() as app.provider, mock.patch.dict(os.environ, no_proxy="127.0.0.1"):
        (folder / ".streamlit").mkdir()
        settings = SECRETS.format(
            app=app.url, secret=secrets.token_hex(), client=CLIENT, provider=app.provider.url
        )
        (folder / ".streamlit" / "secrets.toml").write_text(settings)
        app.root = root
        with app:
            yield app


@pytest.fixture
def client(app):
    options = {"follow_redirects": True, "trust_env": False, "timeout": 120}
    with httpx2.Client(base_url=app.url, headers={"Accept": "text/html"}, **options) as client:
        yield client


def person(email, verified=True, sub="id-1"):
    return {"sub": sub, "name": "Grace", "email": email, "email_verified": verified}


@pytest.mark.parametrize(
    ("who", "name"),
    [
        (person("ada@example.org"), "ada@example.org"),
        (person("bo@team.example"), "bo@team.example"),
        (person("ada@example.org", False, "id-7"), "Grace (id-7)"),
    ],
)
def test_somebody_on_the_list_enters_under_the_providers_name_and_can_leave(app, client, who, name):
    app.provider.person = who
    assert client.get("/sign-in?provider").status_code == 200
    client.cookies["sigsift_name"] = "somebody"
    assert f"saved under <b>{name}</b>" in client.get("/sign-in").text
    assert client.get("/auth/logout").status_code == 401


@pytest.mark.parametrize(
    "who",
    [
        person("eve@example.org"),
        person("ada@example.org", verified=False),
        person("eve@other-team.example"),
        person("", sub="@team.example"),
    ],
)
def test_anybody_else_is_told_whom_to_ask(app, client, who):
    app.provider.person = who
    assert "not among those who may enter" in client.get("/sign-in?provider").text
    assert client.get("/sift/assets/api.js").status_code == 401


def test_neither_the_owners_account_nor_the_token_replaces_the_login(app, client):
    assert "Sign in with your organisation" in client.get("/").text
    client.cookies.update(signed_in(app.root) | {"_streamlit_user": '{"is_logged_in":true,"sub":"id-7"}'})
    assert client.get("/").status_code == 401
