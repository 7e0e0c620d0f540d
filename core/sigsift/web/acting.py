"""The route that changes things. The browser resends actions until they are acknowledged."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sigsift.errors import SigSiftError, StorageError, explain
from sigsift.jobs.submitting import submit_run
from sigsift.pipeline import grouping, timing
from sigsift.pipeline.naming import Editor, Said
from sigsift.web.calls import Call, app_store, route

_OPS: dict[str, Callable[[Editor, Call], Said]] = {
    "label": lambda e, c: e.label(
        _distinct(c), c.body["name"], c.body["group"], c.body.get("overwrite", False)
    ),
    "rename": lambda e, c: e.rename(c.body["name"], c.body["to"]),
    "recolour": lambda e, c: e.recolour(c.body["name"], c.body["colour"]),
    "describe": lambda e, c: e.describe(c.body["name"], c.body["note"]),
    "tag": lambda e, c: e.tag(c.numbers, c.body["tag"], bool(c.body["on"])),
    "note": lambda e, c: e.note(c.numbers, c.body["note"]),
    "aside": lambda e, c: e.set_aside(c.numbers, bool(c.body["on"])),
    "undo": lambda e, c: e.undo(),
    "redo": lambda e, c: e.redo(),
    "level": lambda e, c: grouping.set_level(e, c.run, int(c.body["level"])),
    "split": lambda e, c: grouping.split(e, c.run, _distinct(c)),
    "separate": lambda e, c: grouping.separate(e, c.run, _distinct(c)),
    "merge": lambda e, c: grouping.merge(e, c.run, _distinct(c)),
    "timing": lambda e, c: timing.split_by_timing(e, c.run, _distinct(c)),
}


def _distinct(call: Call) -> np.ndarray:
    numbers = call.numbers
    return numbers if isinstance(call.body["items"], str) else np.unique(numbers)


def act(call: Call) -> list[dict[str, Any]]:
    """Apply `actions` in order, and answer once they are on the disk. One refused does not stop the rest."""
    if call.body.get("author", call.author) != call.author:
        raise SigSiftError(
            f"They were made as {call.body['author']}, and this browser is now {call.author}. "
            "Go back to that name to save them."
        )
    actions = [dict(action, key=str(action["key"])) for action in call.body["actions"]]
    return call.dataset.ledger.together(lambda: _apply(call, actions))


def _apply(call: Call, actions: list[dict[str, Any]]) -> list[dict[str, Any]]:
    known = call.dataset.ledger.log.has
    arrived = max((index + 1 for index, action in enumerate(actions) if known(action["key"])), default=0)
    results: list[dict[str, Any]] = [{"text": "Saved"}] * arrived
    for action in actions[arrived:]:
        try:
            editor = Editor(call.dataset, call.author, action["key"])
            results.append(vars(_OPS[action["op"]](editor, Call(call.dataset, action))))
        except (StorageError, MemoryError):
            raise
        except SigSiftError as error:
            results.append({"error": str(error)})
        except Exception as error:  # or it would hold up this queue for ever, and others' with it
            results.append({"error": explain(error)})
    return results


def recluster(call: Call) -> int:
    """Analyse again with the dataset's recipe, leaving out what is set aside."""
    return submit_run(app_store(), call.dataset, "Re-cluster")


def cancel(call: Call) -> None:
    app_store().jobs.cancel(int(call.body["job"]))


def pick(call: Call) -> None:
    """Make a run the one that opens, and that exports take their clusters from."""
    from sigsift.pipeline import comparing

    comparing.pick(call.dataset, call.run.id)


ROUTES = [route(answer) for answer in (act, recluster, cancel, pick)]
