"""Keeps other sites' pages away from the app, which has no sign-in as it listens on loopback only."""

from urllib.parse import unquote, urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sigsift.web.visitors import NAME_COOKIE, introduce

_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; frame-ancestors 'none'"
"""The browser itself refuses to load anything from outside, and to show the app inside another site."""


def trusted(headers: Headers) -> bool:
    """A foreign Host means DNS rebinding, and a foreign Origin another site's script."""
    host, origin = headers.get("host", ""), headers.get("origin")
    try:
        local = urlsplit(f"//{host}").hostname in _LOOPBACK and "@" not in host
    except ValueError:
        return False
    embedded = (
        headers.get("sec-fetch-site") in ("cross-site", "same-site")
        and headers.get("sec-fetch-mode") != "navigate"
    )
    return local and not embedded and origin in (None, f"http://{host}", f"https://{host}")


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = _POLICY
            await send(message)

        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
        elif trusted(Headers(scope=scope)):
            introduce(scope, unquote(HTTPConnection(scope).cookies.get(NAME_COOKIE, "")))
            await self.app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse("SigSift answers only its own pages, at localhost.", 403)(
                scope, receive, send
            )
