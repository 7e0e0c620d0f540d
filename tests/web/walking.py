"""Asks every route of the real app, as `--server.address 0.0.0.0` makes it, and prints the answers.

It runs in a process of its own, as Streamlit's runtime can start only once. Nothing listens.
"""

import json
import re

from starlette.routing import WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect
from streamlit import config, net_util

from sigsift.confinement import confined
from sigsift.store.access_token import replace_token
from sigsift.web.calls import app_store
from tests.web.clients import signed_in

HOME = "192.0.2.7:8501"


def socket_status(client, path, **headers):
    try:
        with client.websocket_connect(f"ws://{HOME}{path}", headers=headers):
            return 101
    except WebSocketDisconnect as refusal:
        return refusal.code


def answers(client, routes):
    for route in routes:
        path = re.sub(r"{.*?}", "x", route.path) or "/"
        if isinstance(route, WebSocketRoute):
            yield f"SOCKET {path}", socket_status(client, path, origin=f"http://{HOME}")
        for method in [] if isinstance(route, WebSocketRoute) else getattr(route, "methods", None) or ["GET"]:
            yield f"{method} {path}", client.request(method, path).status_code


def walk():
    lookups = []
    net_util.get_external_ip = net_util.get_internal_ip = lambda: lookups.append("address")
    config.set_option("server.address", "0.0.0.0")
    from app import app

    with TestClient(app, f"http://{HOME}", follow_redirects=False, raise_server_exceptions=False) as client:
        routes = app._starlette_app.routes
        found = {"stranger": dict(answers(client, routes))}
        client.cookies.update(signed_in(app_store().root))
        found["visitor"] = dict(answers(client, routes))
        stream = "/_stcore/stream"
        found["other site"] = socket_status(client, stream, origin="http://other.example")
        proxied = {"origin": "https://sift.example", "host": "127.0.0.1:8501"}
        found["proxied"] = socket_status(client, stream, **proxied)
        with client.websocket_connect(f"ws://{HOME}{stream}") as socket:
            replace_token(app_store().root)
            socket.send_bytes(b"")
            found["replaced"] = socket.receive().get("code")
    return found | {"lookups": lookups, "confined": confined()}


if __name__ == "__main__":
    print(json.dumps(walk()))
