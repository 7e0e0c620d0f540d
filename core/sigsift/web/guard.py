"""The gate, which every request passes: Streamlit's pages, socket, media and uploads, and our routes."""

from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sigsift.store.text import default_author
from sigsift.web import login, signing_in
from sigsift.web.accounts import OwnConnections
from sigsift.web.calls import app_store
from sigsift.web.site import Site
from sigsift.web.visitors import chosen_name, introduce

_HEADERS = {
    # The browser itself refuses to load anything from outside, and to show the app inside another site.
    "Content-Security-Policy": (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
}
_FOREIGN = (
    "SigSift answers only its own pages, at its own address. "
    "If this address should work, the server's owner can name it with --url."
)
_POLICY_VIOLATION = 1008


class Guard:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self.app, self.site, self.own = app, site, OwnConnections()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await self._socket(HTTPConnection(scope), receive, send)
        else:
            answer = await self._answer(Request(scope, receive))
            await (answer or self.app)(scope, receive, send_with_headers)

    async def _answer(self, request: Request) -> Response | None:
        """The gate's own answer, unless the request may go on."""
        if not self.site.trusts(request.headers):
            return PlainTextResponse(_FOREIGN, 403)
        path = request.scope["path"]
        if self.site.login and path in login.PATHS:
            return None
        name = await self._name(request)
        if path == signing_in.PATH:
            return await signing_in.answer(request, self.site, name)
        if name is None:
            return signing_in.turn_away(request, self.site)
        if app_store().db.read_only and path.startswith("/_stcore/upload_file"):
            return PlainTextResponse("This SigSift is read-only, so it takes no uploads.", 403)
        introduce(request.scope, name)
        return None

    async def _socket(self, connection: HTTPConnection, receive: Receive, send: Send) -> None:
        async def receive_while_admitted() -> Message:
            """An open tab stops working when the token is replaced."""
            message = await receive()
            if message["type"] == "websocket.receive" and await self._name(connection) is None:
                await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
                return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}
            return message

        if not self.site.trusts(connection.headers) or (name := await self._name(connection)) is None:
            await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
            return
        introduce(connection.scope, name)
        if origin := connection.headers.get("origin"):
            # A proxy may have changed Host. If the two differ, Streamlit asks the internet for our address.
            MutableHeaders(scope=connection.scope)["host"] = urlsplit(origin).netloc
        await self.app(connection.scope, receive_while_admitted, send)

    async def _name(self, connection: HTTPConnection) -> str | None:
        """None for somebody who may not enter."""
        if provider := self.site.login:
            claims = provider.claims(connection)
            return login.name_in(claims) if claims and provider.admits(claims) else None
        if (passes := signing_in.current_passes()) and passes.shown_by(connection):
            return chosen_name(connection) or "guest"
        if not self.site.shared and await self.own.include(connection.scope):
            return chosen_name(connection) or default_author()
        return None
