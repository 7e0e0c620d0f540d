"""Where the server can be reached, and so which requests are its own pages'."""

import ipaddress
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from sigsift.errors import SigSiftError
from sigsift.web.accounts import is_loopback
from sigsift.web.login import Login


def origin_of(url: str) -> str:
    """As a browser writes it."""
    parts = urlsplit(url.lower())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
        raise SigSiftError(f"Give an address with no path, such as https://sift.example.org; got '{url}'.")
    return f"{parts.scheme}://{parts.netloc.removesuffix(':443' if parts.scheme == 'https' else ':80')}"


@dataclass(frozen=True)
class Site:
    address: str = "127.0.0.1"
    """What the server listens on."""
    origin: str = ""
    """What visitors type, if that is a proxy's address or another name for this machine."""
    login: Login | None = None
    """With one, nobody enters by the token."""

    @property
    def shared(self) -> bool:
        return bool(self.origin or self.login) or not is_loopback(self.address)

    def url(self, port: int, tls: bool) -> str:
        everywhere = self.address in ("0.0.0.0", "::")
        host = socket.gethostname() if everywhere else self.address
        return self.origin or f"{'https' if tls else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"

    def trusts(self, headers: Headers) -> bool:
        """A foreign Host means DNS rebinding, and a foreign Origin another site's script."""
        host, origin = headers.get("host", ""), headers.get("origin")
        embedded = (
            headers.get("sec-fetch-site") in ("cross-site", "same-site")
            and headers.get("sec-fetch-mode") != "navigate"
        )
        own = origin in (None, f"http://{host}", f"https://{host}", self.origin or None)
        return own and not embedded and self._answers_to(host)

    def _answers_to(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname
            if not name or "@" in host:
                return False
            if is_loopback(name) or not self.shared:
                return is_loopback(name)
            names = (self.address.lower(), socket.gethostname().lower(), urlsplit(self.origin).hostname)
            return name in names or bool(ipaddress.ip_address(name))  # a number cannot be rebound
        except ValueError:
            return False
