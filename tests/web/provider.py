"""An OpenID Connect provider on loopback, which vouches at once for whoever `person` describes."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import ECKey

CLIENT = "sigsift"
_KEY = ECKey.generate_key("P-256", {"kid": "only"})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, home = urlsplit(self.path), self.server.url
        query = dict(parse_qsl(url.query))
        if url.path == "/authorize":
            back = urlencode({"code": query["nonce"], "state": query["state"]})
            self._send({}, 302, Location=f"{query['redirect_uri']}?{back}")
        elif url.path == "/keys":
            self._send({"keys": [_KEY.as_dict(private=False)]})
        else:
            places = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
            about = {"issuer": home, "id_token_signing_alg_values_supported": ["ES256"]}
            self._send(about | {name: f"{home}/{path}" for name, path in places.items()})

    def do_POST(self):
        form, now = (
            dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode())),
            int(time.time()),
        )
        claims = {"iss": self.server.url, "aud": CLIENT, "iat": now, "exp": now + 3600, "nonce": form["code"]}
        signed = jwt.encode({"alg": "ES256", "kid": "only"}, claims | self.server.person, _KEY)
        self._send({"access_token": "unused", "token_type": "Bearer", "id_token": signed})

    def _send(self, content, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())


@contextmanager
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
