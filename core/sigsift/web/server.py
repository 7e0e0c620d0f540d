"""What `app.py` hands to Streamlit: routes, middleware, and what runs alongside the server."""

import contextlib
import importlib.util
import socket
from collections.abc import AsyncIterator
from pathlib import Path

import psutil
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Route

from sigsift.api.serving import app_folder
from sigsift.jobs.supervisor import supervising
from sigsift.web import acting, looking, overview, reviewing
from sigsift.web.calls import PREFIX, app_store
from sigsift.web.guard import Guard

_MEDIA = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def _assets() -> dict[str, Path]:
    plotly = Path(str(importlib.util.find_spec("plotly").origin)).parent  # type: ignore[union-attr]
    own = {path.name: path for path in (app_folder() / "assets").iterdir() if path.suffix in _MEDIA}
    return own | {"plotly.js": plotly / "package_data" / "plotly.min.js"}


def asset(request: Request) -> Response:
    if (path := _assets().get(request.path_params["name"])) is None:
        return Response(status_code=404)
    headers = {"Content-Encoding": "identity", "Cache-Control": "no-cache"}
    return FileResponse(path, headers=headers, media_type=_MEDIA[path.suffix])


ROUTES: list[BaseRoute] = [
    Route(f"{PREFIX}/assets/{{name}}", asset),
    *overview.ROUTES,
    *looking.ROUTES,
    *acting.ROUTES,
    *reviewing.ROUTES,
]
MIDDLEWARE = [Middleware(Guard)]


def _send_at_once() -> None:
    """Without TCP_NODELAY each small reply stalls for 40 ms. Connections inherit it from the listener."""
    for connection in psutil.Process().net_connections("tcp"):
        if connection.status == psutil.CONN_LISTEN and connection.fd >= 0:
            with socket.fromfd(connection.fd, connection.family, connection.type) as listener:
                listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


@contextlib.asynccontextmanager
async def running() -> AsyncIterator[None]:
    """For as long as the server is up."""
    _send_at_once()
    with supervising(app_store()):
        yield
