"""Labellers at a real server, each making the requests that the Explore page makes around its actions."""

import asyncio
import json
import time
from contextlib import aclosing

import numpy as np

from sigsift.web.visitors import NAME_COOKIE

NAMES = [f"class {letter}" for letter in "ABCDEFGH"]
CONFIRM_S, PULSE_S = 0.5, 1.5
"""How often assets/model.js asks for the state while labelling, and assets/explore.js for the pulse."""


class Connection:
    """Kept alive, and light enough that the clients take little of the machine from the server."""

    def __init__(self, port, uid, name):
        self.port, self.uid, self.name, self.writer = port, uid, name, None

    async def call(self, route, **body):
        """The reply's JSON header, or None if the connection was dropped. The next call makes another."""
        data = json.dumps(body).encode()
        head = f"POST /sift/{self.uid}/{route} HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\n"
        head += f"Cookie: {NAME_COOKIE}={self.name}\r\nContent-Length: {len(data)}\r\n\r\n"
        if not self.writer:
            self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)
        try:
            self.writer.write(head.encode() + data)
            headers = (await self.reader.readuntil(b"\r\n\r\n")).lower()
            reply = await self.reader.readexactly(int(headers.split(b"content-length:")[1].split()[0]))
        except (ConnectionError, asyncio.IncompleteReadError):
            return await self.aclose()
        assert headers.split()[1] == b"200", reply
        return json.loads(reply[8 : 8 + int.from_bytes(reply[:8], "little")])

    async def aclose(self):
        if self.writer:
            self.writer.close()
        self.writer = None


class Labeller:
    """Acts on a fixed schedule however slow the server is, so a wait counts from when an action was due."""

    def __init__(self, port, dataset, index, count):
        self.name, self.run = f"labeller-{index}", dataset.run().id
        self.connect = lambda: aclosing(Connection(port, dataset.uid, self.name))
        self.random = np.random.default_rng(index)
        numbers, names = self.random.integers(dataset.count(), size=count), self.random.choice(NAMES, count)
        usual = {"op": "label", "run": self.run, "group": False}
        self.actions = [
            usual | {"items": [n], "name": name, "key": f"{self.name}-{at}"}
            for at, (n, name) in enumerate(zip(numbers.tolist(), names.tolist(), strict=True))
        ]
        self.waits, self.mark = [], None

    async def refresh(self, connection):
        if state := await connection.call("state", run=self.run, since=self.mark):
            self.mark = state["mark"]

    async def open(self):
        async with self.connect() as connection:
            await self.refresh(connection)

    async def work(self, rate):
        start = time.perf_counter() + self.random.random() / rate
        await asyncio.gather(
            self._send(start + np.arange(len(self.actions)) / rate),
            self._repeat(CONFIRM_S, self.refresh),
            self._repeat(PULSE_S, lambda connection: connection.call("pulse")),
        )

    async def _send(self, due):
        """As the outbox does: one request at a time, with all that is waiting."""
        async with self.connect() as connection:
            while (first := len(self.waits)) < len(due):
                await asyncio.sleep(due[first] - time.perf_counter())
                last = np.clip(np.searchsorted(due, time.perf_counter()), first + 1, first + 200)
                if results := await connection.call(
                    "act", author=self.name, actions=self.actions[first:last]
                ):
                    assert all("error" not in result for result in results), results
                    self.waits += (time.perf_counter() - due[first:last]).tolist()

    async def _repeat(self, seconds, ask):
        async with self.connect() as connection:
            due = time.perf_counter() + self.random.random() * seconds
            while len(self.waits) < len(self.actions):
                await asyncio.sleep(due - time.perf_counter())
                due = time.perf_counter() + seconds
                await ask(connection)


def at_once(coroutines):
    async def gathered():
        await asyncio.gather(*coroutines)

    asyncio.run(gathered())


def saved_by(dataset, labeller):
    """What the database holds under a labeller's name, in order, as (item, label)."""
    entries = dataset.ledger.log.entries(authors=[labeller.name])
    return [(*entry.numbers.tolist(), *entry.detail["names"]) for entry in entries]


def sent_by(labeller):
    return [(*action["items"], action["name"]) for action in labeller.actions]
