"""What `app.py` hands to Streamlit: routes, middleware, and what runs alongside the server."""

import contextlib
import ctypes
import functools
import importlib.util
import os
import platform
import socket
from collections.abc import AsyncIterator, Callable
from pathlib import Path

import psutil
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Route

from sigsift.api.serving import app_folder
from sigsift.confinement import allowed_folders, confine, confined
from sigsift.jobs.supervisor import supervising
from sigsift.web import acting, looking, overview, reviewing
from sigsift.web.calls import PREFIX, app_store
from sigsift.web.guard import Guard
from sigsift.web.login import Login
from sigsift.web.site import Site, origin_of

_MALLOC_SETTINGS = {-8: 1, -3: 3 << 20, -1: 16 << 20}
"""M_ARENA_MAX, M_MMAP_THRESHOLD and M_TRIM_THRESHOLD."""
_MEDIA = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


@functools.cache
def _assets() -> dict[str, Path]:
    plotly = Path(str(importlib.util.find_spec("plotly").origin)).parent  # type: ignore[union-attr]
    own = {path.name: path for path in (app_folder() / "assets").iterdir() if path.suffix in _MEDIA}
    return own | {"plotly.js": plotly / "package_data" / "plotly.min.js"}


async def asset(request: Request) -> Response:
    if (path := _assets().get(request.path_params["name"])) is None:
        return Response(status_code=404)
    headers = {"Content-Encoding": "identity", "Cache-Control": "no-cache"}
    reply = FileResponse(path, headers=headers, media_type=_MEDIA[path.suffix], stat_result=path.stat())
    unchanged = request.headers.get("if-none-match") == reply.headers["etag"]
    return Response(status_code=304) if unchanged else reply


ROUTES: list[BaseRoute] = [
    Route(f"{PREFIX}/assets/{{name}}", asset),
    *overview.ROUTES,
    *looking.ROUTES,
    *acting.ROUTES,
    *reviewing.ROUTES,
]


def _listed(variable: str, separator: str) -> list[str]:
    return [each.strip() for each in os.environ.get(variable, "").split(separator) if each.strip()]


def prepare(address: str | None, login_for: Callable[[list[str]], Login]) -> Site:
    """The site that the environment describes, with this process confined if it must be.

    With no `address`, Streamlit listens everywhere.
    """
    admitted, folders = _listed("SIGSIFT_ADMIT", ","), _listed("SIGSIFT_ALLOW", os.pathsep)
    login = login_for(admitted) if admitted else None
    url = login.origin if login else os.environ.get("SIGSIFT_URL")
    site = Site(address or "0.0.0.0", origin_of(url) if url else "", login)
    if site.shared or folders:
        confine(app_store().root, map(Path, folders))
    return site


def middleware(site: Site) -> list[Middleware]:
    return [Middleware(Guard, site)]


def welcome(site: Site, url: str) -> str:
    """What the terminal says. It never holds the token, as it may be kept in a log."""
    store, lines = app_store(), [f"SigSift is running. URL: {url}"]
    if site.login:
        lines.append(f"Admitted: {', '.join(site.login.admitted)}")
    elif site.shared:
        lines.append(f'Everybody signs in with the token. To see it: sigsift token -w "{store.root}"')
    if confined():
        lines.append(f"Allowed folders: {', '.join(map(str, allowed_folders())) or 'none, so only uploads'}")
    if site.shared and not url.startswith("https:"):
        lines.append("Traffic is not encrypted. On a network that you do not trust, use a TLS proxy.")
    return "\n".join(lines + ["It is read-only."] * store.db.read_only)


def _send_at_once() -> None:
    """Without TCP_NODELAY each small reply stalls for 40 ms. Connections inherit it from the listener."""
    for connection in psutil.Process().net_connections("tcp"):
        if connection.status == psutil.CONN_LISTEN and connection.fd >= 0:
            with socket.fromfd(connection.fd, connection.family, connection.type) as listener:
                listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def _give_memory_back() -> None:
    """Arrow and glibc give each thread a heap, which would keep the largest arrays that it ever held."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if platform.libc_ver()[0] == "glibc":
        for setting, value in _MALLOC_SETTINGS.items():
            ctypes.CDLL(None).mallopt(setting, value)


@contextlib.asynccontextmanager
async def running() -> AsyncIterator[None]:
    """For as long as the server is up."""
    _send_at_once()
    _give_memory_back()
    with contextlib.nullcontext() if app_store().db.read_only else supervising(app_store()):
        yield
