"""Routes for the review queue. Its answers go to `act`, like any other label."""

from dataclasses import asdict
from typing import Any

import numpy as np

from sigsift.pipeline import auditing, identifying, reviewing
from sigsift.pipeline.cards import telling_views
from sigsift.views import VIEWERS
from sigsift.web.calls import Call, route

_LISTED = 24


def review(call: Call) -> dict[str, Any]:
    """The items `coming` up and then more from a `queue`, all judged by the labels as they now are."""
    dataset, queue, coming = call.dataset, call.body["queue"], call.body["coming"]
    predictions = identifying.refreshed(dataset)
    numbers = reviewing.listed(dataset, queue, _LISTED, call.body["passed"], coming)
    entries = reviewing.entries(dataset, queue, np.array([*coming, *numbers], int))
    audit, names = auditing.outcome(dataset), dataset.ledger.labels.names
    # A model may know classes that no item here is labelled with yet.
    texts = dict.fromkeys([*names, *(predictions.classes if predictions else ())])
    return {
        "entries": [asdict(entry) for entry in entries],
        "names": [{"text": text, "colour": names[text].colour if text in names else None} for text in texts],
        "pictures": VIEWERS[dataset.kind or ""].pictures,
        "views": telling_views(dataset),
        "summary": predictions and identifying.summary(dataset, predictions),
        "audit": audit and str(audit),
    }


def draw_audit(call: Call) -> None:
    auditing.start(call.dataset, int(call.body["size"]))


ROUTES = [route(answer) for answer in (review, draw_audit)]
