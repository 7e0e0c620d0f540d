"""Requests and replies. Arrays travel as bytes, after a JSON header that says where each one is."""

import base64
import functools
import json
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from sigsift.api.inspection import plain_value
from sigsift.errors import SigSiftError, StorageError, explain
from sigsift.store.dataset import StoredDataset
from sigsift.store.runs import Run
from sigsift.store.workspace import Store
from sigsift.web.visitors import visitor

PREFIX = "/sift"


@functools.cache
def app_store() -> Store:
    """The workspace that this process serves."""
    return Store(read_only=os.environ.get("SIGSIFT_READ_ONLY", "") not in ("", "0"))


@dataclass(frozen=True)
class Call:
    dataset: StoredDataset
    body: dict[str, Any]
    author: str = ""
    """The visitor's name."""

    @property
    def run(self) -> Run:
        return self.dataset.run(self.body.get("run"))

    @property
    def numbers(self) -> np.ndarray:
        """The items named: a list of numbers, or one bit for each item in base64."""
        given = self.body["items"]
        if isinstance(given, str):
            numbers = np.flatnonzero(
                np.unpackbits(np.frombuffer(base64.b64decode(given), np.uint8), bitorder="little")
            )
        else:
            numbers = np.array(given, np.int64).reshape(-1)
        if not len(numbers) or numbers.min() < 0 or numbers.max() >= self.dataset.count():
            raise SigSiftError("Those items are not in this dataset. Reload the page.")
        return numbers


def bits(mask: np.ndarray) -> np.ndarray:
    return np.packbits(mask, bitorder="little")


def pack(value: Any) -> bytes:
    """The header's length, the header, then the arrays, each starting at a multiple of 8 bytes."""
    blocks: list[bytes] = []

    def described(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: described(each) for name, each in value.items()}
        if isinstance(value, list | tuple):
            return [described(each) for each in value]
        if not isinstance(value, np.ndarray):
            return plain_value(value)
        narrower = {"int64": "int32", "bool": "uint8", "float16": "float32"}
        array = np.ascontiguousarray(value, narrower.get(value.dtype.name, value.dtype.name))
        place = {"$array": array.dtype.name, "at": sum(map(len, blocks)), "size": array.size}
        blocks.extend([array.tobytes(), bytes(-array.nbytes % 8)])
        return place

    header = json.dumps(described(value)).encode()
    header += b" " * (-len(header) % 8)
    return b"".join([len(header).to_bytes(8, "little"), header, *blocks])


def route(answer: Callable[[Call], Any]) -> Route:
    """`POST /sift/<dataset uid>/<function's name>` with a JSON object, answered off the event loop."""

    def respond(uid: str, body: bytes, author: str) -> Response:
        try:
            content = pack(answer(Call(app_store().by_uid(uid), dict(json.loads(body)), author)))
        except SigSiftError as error:
            return PlainTextResponse(str(error), 503 if isinstance(error, StorageError) else 400)
        except Exception as error:
            logging.exception("%s failed", answer.__name__)
            return PlainTextResponse(
                explain(error), 400 if isinstance(error, KeyError | ValueError | TypeError) else 500
            )
        # Naming an encoding keeps Streamlit from compressing, which on loopback costs more than it saves.
        return Response(
            content, media_type="application/octet-stream", headers={"Content-Encoding": "identity"}
        )

    async def endpoint(request: Request) -> Response:
        try:
            body = await request.body()
        except ClientDisconnect:
            return Response(status_code=400)
        return await run_in_threadpool(respond, request.path_params["uid"], body, visitor(request.headers))

    return Route(f"{PREFIX}/{{uid}}/{answer.__name__}", endpoint, methods=["POST"])
