"""The routes without a server."""

import os
from contextlib import contextmanager
from unittest import mock
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.testclient import TestClient

from sigsift.store.access_token import read_token, replace_token
from sigsift.web import calls, server
from sigsift.web.site import Site
from sigsift.web.visitors import NAME_COOKIE, Passes

HOME = "http://127.0.0.1:8501"


@contextmanager
def gated(workspace, site):
    """The routes behind the gate."""
    with mock.patch.dict(os.environ, SIGSIFT_WORKSPACE=str(workspace.store.root)):
        calls.app_store.cache_clear()
        try:
            yield Starlette(routes=server.ROUTES, middleware=server.middleware(site))
        finally:
            calls.app_store.cache_clear()


def signed_in(root, name="ada"):
    """The cookies of a visitor who gave the token."""
    passes = Passes(read_token(root) or replace_token(root))
    return {NAME_COOKIE: quote(name), passes.cookie: passes.issue()}


@contextmanager
def client_for(workspace, dataset, name="ada"):
    """A signed-in visitor, for whom `client.post("act", json=...)` calls a route of the dataset."""
    with gated(workspace, Site()) as app:
        cookies = signed_in(workspace.store.root, name)
        yield TestClient(app, f"{HOME}/sift/{dataset.stored.uid}", cookies=cookies)
