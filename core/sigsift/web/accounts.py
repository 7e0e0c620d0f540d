"""Whether a connection comes from a program of the account that runs the server."""

import ipaddress
from collections.abc import Sequence
from typing import Any

import psutil
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.types import Scope

_PROXY_HEADERS = ("x-forwarded-", "forwarded", "via", "x-real-ip")
_REMEMBERED = 1024
_Address = tuple[str, int]


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def _is_direct(scope: Scope) -> bool:
    """A proxy speaks for others. It shows in its headers, or in a Host with another port than ours."""
    headers, client, server = Headers(scope=scope), scope.get("client"), scope.get("server")
    if not (client and server and is_loopback(client[0])):
        return False
    port = headers.get("host", "").rpartition("]")[2].partition(":")[2]
    same_port = port == str(server[1]) or (not port and server[1] in (80, 443))
    return same_port and not any(name.startswith(_PROXY_HEADERS) for name in headers)


def _plain(address: Sequence[Any]) -> tuple[Any, ...]:
    """An IPv4 address is the same when it is written in IPv6."""
    return (address[0].removeprefix("::ffff:"), address[1]) if address else ()


def _holds(pid: int, account: str, client: _Address, server: _Address) -> bool:
    try:
        process = psutil.Process(pid)
        return process.username() == account and any(
            (_plain(each.laddr), _plain(each.raddr)) == (_plain(client), _plain(server))
            for each in process.net_connections("tcp")
        )
    except (psutil.Error, OSError):
        return False


class OwnConnections:
    def __init__(self) -> None:
        self._known: dict[_Address, _Address] = {}
        self._last_pid = 0

    async def include(self, scope: Scope) -> bool:
        if not _is_direct(scope):
            return False
        # The server makes one address object for each connection. An equal one is not enough: it may be
        # another account's connection, from a port that has since become free.
        client = scope["client"]
        if self._known.get(tuple(client)) is client:
            return True
        if not await run_in_threadpool(self._search, client, scope["server"]):
            return False
        if len(self._known) >= _REMEMBERED:
            self._known.clear()
        self._known[tuple(client)] = client
        return True

    def _search(self, client: _Address, server: _Address) -> bool:
        """The last client first, then the newest. Twice, as a table of sockets can shift while it is read."""
        account = psutil.Process().username()
        for pid in [self._last_pid, *reversed(psutil.pids())] * 2:
            if _holds(pid, account, client, server):
                self._last_pid = pid
                return True
        return False
