"""Whose name a request goes under. The gate decides, and writes it in a header for routes and pages."""

from collections.abc import Mapping
from urllib.parse import quote, unquote

from starlette.datastructures import MutableHeaders
from starlette.types import Scope

from sigsift.store.text import default_author

NAME_COOKIE = "sigsift_name"
"""The name that a visitor chose, percent-encoded. It is not signed, as they may choose any."""
_NAME_HEADER = "x-sigsift-visitor"


def introduce(scope: Scope, name: str) -> None:
    """This replaces whatever the client itself put in the header."""
    MutableHeaders(scope=scope)[_NAME_HEADER] = quote(name)


def visitor(headers: Mapping[str, str]) -> str:
    return unquote(headers.get(_NAME_HEADER, "")) or default_author()
