"""Lets a page that holds large arrays be sent only the entries that have changed."""

import secrets
import threading
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

_WORTH_LISTING = 0.1
"""When a larger share of the items has changed, whole arrays are smaller and quicker."""


class Mirror:
    """Copies of some arrays by item number, and when each item last changed.

    It compares values, so it is right whoever changed them and however, and it never grows.
    """

    def __init__(self, count: int) -> None:
        self._lock = threading.Lock()
        self._identity = secrets.token_hex(8)
        self._tick = 0
        self._item_ticks = np.zeros(count, np.uint32)
        self._array_ticks: dict[str, int] = {}
        self._copies: dict[str, np.ndarray] = {}

    def changes(self, arrays: Mapping[str, np.ndarray], since: Sequence[Any] | None) -> dict[str, Any]:
        """`changed` holds the arrays that differ from those of the reply whose `mark` was `since`.

        They are cut down to the items `at`, or are whole where that is None. An unknown mark gets everything.
        """
        with self._lock:
            self._tick += 1
            for name, values in arrays.items():
                self._compare(name, values)
            seen = since[1] if since and since[0] == self._identity else 0
            names = [name for name, tick in self._array_ticks.items() if tick > seen]
            fresh = self._item_ticks > seen
            few = seen and np.count_nonzero(fresh) <= _WORTH_LISTING * len(fresh)
            at = np.flatnonzero(fresh) if few else None
            changed = {name: self._copies[name][at] if few else self._copies[name].copy() for name in names}
            return {"mark": (self._identity, self._tick), "at": at, "changed": changed}

    def _compare(self, name: str, values: np.ndarray) -> None:
        if name not in self._copies:
            self._copies[name], self._array_ticks[name] = values.copy(), self._tick
        elif len(differing := np.flatnonzero(self._copies[name] != values)):
            self._copies[name][differing] = values[differing]
            self._item_ticks[differing] = self._array_ticks[name] = self._tick
