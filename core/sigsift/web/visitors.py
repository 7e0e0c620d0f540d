"""Who a request is from. The gate decides, and writes the name in a header for routes and pages."""

import hashlib
from collections.abc import Mapping
from urllib.parse import quote, unquote

from itsdangerous import BadSignature, TimestampSigner
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import Scope

from sigsift.errors import SigSiftError
from sigsift.store.text import clean_name, default_author

NAME_COOKIE = "sigsift_name"
"""The name that a visitor chose, percent-encoded. It is not signed, as they may choose any."""
PASS_SECONDS = 30 * 24 * 3600
_NAME_HEADER = "x-sigsift-visitor"


def introduce(scope: Scope, name: str) -> None:
    """This replaces whatever the client itself put in the header."""
    MutableHeaders(scope=scope)[_NAME_HEADER] = quote(name)


def visitor(headers: Mapping[str, str]) -> str:
    return unquote(headers.get(_NAME_HEADER, "")) or default_author()


def chosen_name(connection: HTTPConnection) -> str:
    """Empty if they have chosen none."""
    try:
        return clean_name(unquote(connection.cookies.get(NAME_COOKIE, "")), "person")
    except SigSiftError:
        return ""


class Passes:
    """Cookies that show that the token was once given. They do not hold it, and they end with it."""

    def __init__(self, token: str) -> None:
        self._signer = TimestampSigner(token, salt="pass", digest_method=hashlib.sha256)
        self.cookie = f"sigsift_pass_{self._signer.get_signature('name').decode()[:8]}"
        """Its name differs between workspaces, since a machine's ports all share their cookies."""

    def issue(self) -> str:
        return self._signer.sign("visitor").decode()

    def shown_by(self, connection: HTTPConnection) -> bool:
        try:
            return bool(self._signer.unsign(connection.cookies.get(self.cookie, ""), PASS_SECONDS))
        except BadSignature:
            return False
