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
        np.unique(c.numbers), c.body["name"], c.body["group"], c.body.get("overwrite", False)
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
    "split": lambda e, c: grouping.split(e, c.run, np.unique(c.numbers)),
    "separate": lambda e, c: grouping.separate(e, c.run, np.unique(c.numbers)),
    "merge": lambda e, c: grouping.merge(e, c.run, np.unique(c.numbers)),
    "timing": lambda e, c: timing.split_by_timing(e, c.run, np.unique(c.numbers)),
}


def act(call: Call) -> list[dict[str, Any]]:
    """Apply `actions` in order and in one transaction. One that is refused does not stop the rest."""
    actions, ledger = call.body["actions"], call.dataset.ledger
    with ledger.writing():
        arrived = max(
            (index + 1 for index, action in enumerate(actions) if ledger.has(action["key"])), default=0
        )
        results: list[dict[str, Any]] = [{"text": "Saved"}] * arrived
        for action in actions[arrived:]:
            try:
                editor = Editor(call.dataset, call.author, action["key"])
                results.append(vars(_OPS[action["op"]](editor, Call(call.dataset, action))))
            except StorageError:
                raise
            except SigSiftError as error:
                results.append({"error": str(error)})
            except (LookupError, TypeError, ValueError) as error:  # or it would hold up the queue for ever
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
