"""Routes for the whole dataset: its map, its labels, and ways to pick items out."""

from typing import Any

import numpy as np

from sigsift.jobs.reports import progress_text
from sigsift.pipeline import selecting
from sigsift.pipeline.bands import bands_on_axis
from sigsift.pipeline.cards import telling_views
from sigsift.pipeline.contrast import titled
from sigsift.pipeline.grouping import grouping, levels
from sigsift.pipeline.suggesting import suggestions
from sigsift.pipeline.timing import arrivals
from sigsift.store.labels import PALETTE
from sigsift.views import VIEWERS
from sigsift.views.base import Axis
from sigsift.web.calls import Call, app_store, bits, route

ABSENT = -2
"""The cluster of an item that is not on this run's map."""
_SHADES = 254
_LISTED = 200


def pulse(call: Call) -> dict[str, Any]:
    """Enough to know whether anything has changed, and how the latest run is getting on."""
    jobs = [job for job in app_store().jobs.recent(call.dataset.id) if job.task in ("run", "demo")]
    job = next((job for job in reversed(jobs) if job.active), jobs[0] if jobs else None)
    return {
        "version": call.dataset.ledger.version,
        "revision": call.dataset.revision,
        "run": call.dataset.settings.get("run"),
        "job": job and {"id": job.id, "state": job.state, "text": progress_text(job), "share": job.share},
    }


def layout(call: Call) -> dict[str, Any]:
    """What never changes in a run. Arrays here and in `state` are indexed by item number."""
    dataset, run = call.dataset, call.run
    # Columns plotted as they are, such as frequencies in Hz, need more digits than a map does.
    plotted = run.record["map"] == "columns"
    names = run.stages["features"]["column_names"].tolist() if plotted else []
    axes = [Axis(name, run.xy[:, index]) for index, name in enumerate(names)]
    return {
        "run": run.id,
        "runs": [{"id": each.id, "title": each.title} for each in dataset.runs()],
        "notes": run.record["notes"],
        "pictures": VIEWERS[dataset.kind or ""].pictures,
        "views": telling_views(dataset),
        "xy": run.by_number(run.xy.astype(np.float64 if plotted else np.float32), dataset.count(), np.nan),
        "axes": [axis.title for axis in axes] or None,
        "bands": [bands_on_axis(dataset, axis) for axis in axes],
        "map": {"tsne": "t-SNE", "umap": "UMAP", "pca": "Principal components"}.get(run.record["map"], ""),
        "levels": [levels(run).fewest, levels(run).most],
        "palette": PALETTE,
    }


def fields(call: Call) -> dict[str, Any]:
    """What needs the metadata, which the map does not wait for."""
    names = selecting.columns(call.dataset)
    titles = [f"{title} ({unit})" if unit else title for title, unit in map(titled, names)]
    return {"columns": list(zip(names, titles, strict=True)), "timed": arrivals(call.dataset) is not None}


def labelling(call: Call) -> dict[str, Any]:
    ledger = call.dataset.ledger
    version, labels = ledger.version, ledger.labels
    steps = {op: ledger.next_step(op, call.author) for op in ("undo", "redo")}
    return {
        "version": version,
        "label": labels.label.astype(np.int16 if len(labels.texts()) < 2**15 else np.int32),
        "origin": labels.origin,
        "aside": labels.aside,
        "current": labels.current,
        "names": [{"text": text, **vars(name)} for text, name in labels.names.items()],
        "tags": [tag for tag, members in labels.tags.items() if members.any()],
        **{op: step and step[1] for op, step in steps.items()},
    }


def state(call: Call) -> dict[str, Any]:
    """Labels, and the run's clusters as they stand."""
    labelled, run = labelling(call), call.run
    groups = grouping(call.dataset, run)
    largest = sorted(groups.members, key=lambda cluster: -len(groups.members[cluster]))[:1000]
    return labelled | {
        "cluster": run.by_number(
            groups.clusters.clip(max=2**15 - 1).astype(np.int16), len(labelled["label"]), ABSENT
        ),
        "centres": {cluster: run.numbers[groups.centre(cluster)] for cluster in largest},
        "hints": {
            cluster: {**vars(hint), "name": hint.name}
            for cluster, hint in suggestions(call.dataset, groups).items()
        },
        "level": groups.level,
    }


def lasso(call: Call) -> np.ndarray:
    inside = selecting.in_lasso(call.run.xy, np.array(call.body["outline"], float).reshape(-1, 2))
    return bits(call.run.by_number(inside, call.dataset.count(), False))


def passing(call: Call) -> np.ndarray:
    return bits(selecting.passing(call.dataset, call.body["filters"]))


def colouring(call: Call) -> dict[str, Any]:
    """A column as a byte for each item, 0 where it has no value, and what the bytes stand for."""
    values = selecting.column(call.dataset, call.body["column"])
    numbers = selecting.as_numbers(values)
    if numbers is None:
        texts = values.astype("str")
        common = texts.value_counts().index[:_LISTED]
        codes = np.where(texts.isna(), 0, common.get_indexer(texts) % (_LISTED + 1) + 1)
        return {
            "codes": codes.astype(np.uint8),
            "categories": list(common),
            "complete": codes.max() <= _LISTED,
        }
    known = np.isfinite(numbers)
    low, high = np.quantile(numbers[known], [0.01, 0.99]) if known.any() else (0, 0)
    codes = np.where(known, ((numbers - low) / (high - low or 1)).clip(0, 1) * _SHADES + 1, 0)
    return {"codes": codes.astype(np.uint8), "range": [low, high], "dates": values.dtype.kind == "M"}


ROUTES = [route(answer) for answer in (pulse, layout, fields, labelling, state, lasso, passing, colouring)]
