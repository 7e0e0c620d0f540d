"""Routes for the whole dataset: its map, its labels, and ways to pick items out."""

from typing import Any

import numpy as np

from sigsift.clusters.sampling import thinned
from sigsift.jobs.reports import progress_text
from sigsift.pipeline import selecting
from sigsift.pipeline.bands import bands_on_axis
from sigsift.pipeline.cards import telling_views
from sigsift.pipeline.contrast import titled
from sigsift.pipeline.grouping import Grouping, grouping, levels
from sigsift.pipeline.suggesting import suggestions
from sigsift.pipeline.timing import arrivals
from sigsift.store.labels import PALETTE
from sigsift.views import VIEWERS
from sigsift.views.base import Axis
from sigsift.web.calls import Call, app_store, bits, route
from sigsift.web.mirror import Mirror

ABSENT = -2
"""The cluster of an item that is not on this run's map."""
_SHADES = 254
_LISTED = 200
_CENTRES = 1000


def pulse(call: Call) -> dict[str, Any]:
    """Enough to know whether anything has changed, and how the latest run is getting on."""
    jobs = [job for job in app_store().jobs.recent(call.dataset.id) if job.task in ("run", "demo")]
    job = next((job for job in reversed(jobs) if job.active), jobs[0] if jobs else None)
    text = job and progress_text(job, app_store().jobs.active() if job.state == "queued" else ())
    return {
        "version": call.dataset.ledger.version,
        "revision": call.dataset.revision,
        "run": call.dataset.settings.get("run"),
        "job": job and {"id": job.id, "state": job.state, "text": text, "share": job.share},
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
        "xy": run.by_number(
            np.asarray(run.xy, np.float64 if plotted else np.float32), dataset.count(), np.nan
        ),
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


def _shown(groups: Grouping, count: int) -> tuple[np.ndarray, dict[int, int]]:
    """Each item's cluster, and the largest clusters' centres."""
    clusters = groups.clusters.clip(max=2**15 - 1).astype(np.int16)
    return groups.run.by_number(clusters, count, ABSENT), groups.centres(_CENTRES)


def state(call: Call) -> dict[str, Any]:
    """Labels, and the run's clusters as they stand. Of the arrays, only what has changed `since`."""
    dataset, ledger, run = call.dataset, call.dataset.ledger, call.run
    revision, labels, groups = dataset.revision, ledger.labels, grouping(dataset, run)
    count, code = len(labels.label), np.int16 if len(labels.texts()) < 2**15 else np.int32
    clusters, centres = dataset.memo("shown", (groups, count), lambda: _shown(groups, count))
    arrays = {
        "label": labels.label.astype(code),
        "origin": labels.origin,
        "aside": labels.aside,
        "current": labels.current,
        "cluster": clusters,
    }
    mirror = dataset.memo("mirror", (run.id, count, code), lambda: Mirror(count))
    reply = mirror.changes(arrays, call.body.get("since"))
    steps = {op: ledger.next_step(op, call.author) for op in ("undo", "redo")}
    return reply | {
        "run": run.id,
        "version": labels.version,
        "revision": revision,
        "names": [{"text": text, **vars(name)} for text, name in labels.names.items()],
        "tags": [tag for tag, members in labels.tags.items() if members.any()],
        **{op: step and step[1] for op, step in steps.items()},
        **({"centres": centres} if "cluster" in reply["changed"] else {}),
        "hints": {cluster: {"name": hint.name} for cluster, hint in suggestions(dataset, groups).items()},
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
        codes, texts = selecting.as_codes(values)
        common = np.argsort(-np.bincount(codes + 1, minlength=1)[1:], kind="stable")[:_LISTED]
        table = np.full(len(texts) + 1, _LISTED + 1, np.uint8)
        table[common], table[-1] = np.arange(len(common)) + 1, 0
        return {"codes": table[codes], "categories": list(texts[common])}
    known = np.isfinite(numbers)
    low, high = np.quantile(thinned(numbers[known], 20_000), [0.01, 0.99]) if known.any() else (0, 0)
    codes = np.where(known, ((numbers - low) / (high - low or 1)).clip(0, 1) * _SHADES + 1, 0)
    return {"codes": codes.astype(np.uint8), "range": [low, high], "dates": values.dtype.kind == "M"}


ROUTES = [route(answer) for answer in (pulse, layout, fields, state, lasso, passing, colouring)]
