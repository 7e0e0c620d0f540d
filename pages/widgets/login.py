"""Streamlit's login, for the gate, which acts before any script runs and so cannot ask `st.user`."""

import json
from collections.abc import Collection
from typing import Any

from starlette.requests import HTTPConnection

from sigsift.errors import SigSiftError
from sigsift.web.login import PATHS, Login

_SHORTEST_SECRET = 32


def streamlit_login(admitted: Collection[str]) -> Login:
    # These are not Streamlit's public interface. Should they move, a server that needs them does not start.
    from streamlit import auth_util
    from streamlit.errors import StreamlitAuthError
    from streamlit.web.server.starlette.starlette_auth_routes import _get_cookie_value_from_request

    if not auth_util.is_authlib_installed():
        raise SigSiftError("--admit needs Streamlit's login. Install it with: pip install 'sigsift[login]'")
    try:
        auth_util.validate_auth_credentials("default")
    except StreamlitAuthError as error:
        raise SigSiftError(f"--admit needs a provider. {' '.join(str(error).split())}") from error
    if len(auth_util.get_signing_secret()) < _SHORTEST_SECRET:
        raise SigSiftError(
            f"Make cookie_secret in secrets.toml {_SHORTEST_SECRET} or more random characters."
        )
    origin = str(auth_util.get_origin_from_redirect_uri())

    def claims(connection: HTTPConnection) -> dict[str, Any] | None:
        signed = _get_cookie_value_from_request(connection, "_streamlit_user")  # type: ignore[arg-type]
        said = json.loads(signed or "{}")
        # Another app with the same secrets may trust another provider.
        ours = said.get("is_logged_in") and (said.get("origin"), said.get("provider")) == (origin, "default")
        return said if ours else None

    def start() -> str:
        return f"{PATHS[0]}?provider={auth_util.encode_provider_token('default')}"

    return Login(admitted, origin, claims, start)
