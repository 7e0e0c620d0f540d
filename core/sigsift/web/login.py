"""Who may enter through an OpenID Connect provider."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from starlette.requests import HTTPConnection

PATHS = ("/auth/login", "/oauth2callback", "/auth/logout")
"""Streamlit's own routes for it, which must answer people who are not yet signed in."""


def _email(claims: Mapping[str, Any]) -> str:
    """Anybody can claim an address that the provider has not verified."""
    return str(claims.get("email", "")).lower() if claims.get("email_verified") is True else ""


def name_in(claims: Mapping[str, Any]) -> str:
    """Two people never have the same one, or either could undo the other's work."""
    return _email(claims) or f"{str(claims.get('name', ''))[:60]} ({claims['sub']})".strip()


@dataclass(frozen=True)
class Login:
    admitted: Collection[str]
    """Email addresses, domains as `@example.org`, and the provider's own ids."""
    origin: str
    """Where the provider sends people back to."""
    claims: Callable[[HTTPConnection], Mapping[str, Any] | None]
    """What the provider said of this visitor, if they have been there."""
    start: Callable[[], str]
    """The address that leads to the provider."""

    def admits(self, claims: Mapping[str, Any]) -> bool:
        email = _email(claims)
        by_email = {email, "@" + email.rpartition("@")[2]} if email else set()
        return any(
            each.lower() in by_email if "@" in each else each == claims["sub"] for each in self.admitted
        )
