"""The page at which a visitor signs in, changes their name, or signs out."""

import functools
import hmac
import re
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

import jinja2
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response

from sigsift.api.serving import app_folder
from sigsift.errors import SigSiftError
from sigsift.store.access_token import read_token
from sigsift.store.text import MAX_NAME, clean_name
from sigsift.web import login
from sigsift.web.calls import app_store
from sigsift.web.site import Site
from sigsift.web.visitors import NAME_COOKIE, PASS_SECONDS, Passes, chosen_name

PATH = "/sign-in"
_MOST_BYTES = 16384
_NAME_SECONDS = 365 * 24 * 3600


def current_passes() -> Passes | None:
    """The token is read each time, so that replacing it takes effect at once."""
    token = read_token(app_store().root)
    return Passes(token) if token else None


def turn_away(request: Request, site: Site) -> Response:
    if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
        return _page(request, site, None, str(request.url), 401)
    return PlainTextResponse("You are signed out. Reload the page, and sign in.", 401)


async def answer(request: Request, site: Site, name: str | None) -> Response:
    """`name` is None unless the visitor is in already."""
    if request.method != "POST":
        if site.login and "provider" in request.query_params:
            return RedirectResponse(site.login.start(), 303)
        return _page(request, site, name, request.headers.get("referer", "/"))
    length = request.headers.get("content-length", "")
    if site.login or not length.isdecimal() or int(length) > _MOST_BYTES:
        return PlainTextResponse("That is not the sign-in form.", 400)
    form = dict(parse_qsl((await request.body()).decode(errors="replace")))
    try:
        return _submitted(request, form, name is not None)
    except SigSiftError as error:
        shown = {"problem": str(error), "typed": form.get("name", "")}
        return _page(request, site, name, form.get("back", "/"), 401 if name is None else 400, **shown)


def _submitted(request: Request, form: dict[str, str], inside: bool) -> Response:
    reply = RedirectResponse(_within_app(form.get("back", "/")), 303)
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    keep = functools.partial(reply.set_cookie, httponly=True, samesite="lax", secure=secure)
    if "leave" in form:
        if passes := current_passes():
            reply.delete_cookie(passes.cookie)
        return reply
    if not inside:
        token = read_token(app_store().root)
        if not (token and hmac.compare_digest(form.get("token", "").strip().encode(), token.encode())):
            raise SigSiftError("That is not the access token. It may have been replaced.")
        keep(Passes(token).cookie, Passes(token).issue(), PASS_SECONDS)
    keep(NAME_COOKIE, quote(clean_name(form.get("name", ""), "person"), safe=""), _NAME_SECONDS)
    return reply


def _within_app(url: str) -> str:
    """The page and query of an address, so that the way back never leads to another site."""
    found = re.fullmatch(r"(?:https?://[^/]*)?(/\w*(?:\?.*)?)", url)
    return found[1] if found and urlsplit(found[1]).path not in login.PATHS else "/"


@functools.cache
def _template() -> jinja2.Template:
    templates = jinja2.Environment(loader=jinja2.PackageLoader("sigsift.web"), autoescape=True)
    logo, icon = ((app_folder() / "assets" / f"{each}.svg").read_text() for each in ("logo", "icon"))
    return templates.get_template("sign_in.html", globals={"logo": logo, "icon": icon, "longest": MAX_NAME})


def _page(
    request: Request, site: Site, name: str | None, back: str, status: int = 200, **shown: Any
) -> Response:
    claims, passes = site.login and site.login.claims(request), current_passes()
    facts = {
        "name": name,
        "typed": name or chosen_name(request),
        "back": _within_app(back),
        "login": bool(site.login),
        "known_as": claims and login.name_in(claims),
        "has_pass": passes and passes.shown_by(request),
        "shared": site.shared,
    }
    return HTMLResponse(_template().render(facts | shown), status, {"Cache-Control": "no-store"})
