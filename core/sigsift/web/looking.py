"""Routes for looking at groups and items."""

from typing import Any

import numpy as np

from sigsift.pipeline import cards
from sigsift.pipeline.bands import bands_on_axis
from sigsift.pipeline.contrast import titled
from sigsift.pipeline.metadata import metadata
from sigsift.pipeline.thumbnails import THUMBNAIL, shades
from sigsift.store.labels import ORIGINS
from sigsift.views.base import Axis, Picture
from sigsift.views.resample import bulk, resize
from sigsift.web.calls import Call, route

_CARD_CELLS = 256
_DETAIL_CELLS = 768
_DETAIL_POINTS = 4096
_ROW_COLUMNS = 8


def _axis(call: Call, axis: Axis, most: int | None = None) -> dict[str, Any]:
    values = axis.resampled(min(len(axis.values), most or len(axis.values))).values
    return {"title": axis.title, "values": values, "bands": bands_on_axis(call.dataset, axis)}


def _picture(call: Call, picture: Picture, most: int) -> tuple[tuple[int, int], dict[str, Any]]:
    rows, columns = (min(size, most) for size in picture.values.shape)
    return (rows, columns), {
        "name": picture.name,
        "x": _axis(call, picture.x, most),
        "y": _axis(call, picture.y, most),
    }


def members(call: Call) -> np.ndarray:
    return cards.by_typicality(call.run, call.numbers)


def thumbnails(call: Call) -> dict[str, Any]:
    """One of the stored pictures for each item, in the order asked."""
    pixels = call.dataset.items.gather("pictures", call.numbers[:1000])[:, int(call.body.get("view", 0))]
    return {"side": THUMBNAIL, "pixels": pixels}


def rows(call: Call) -> dict[str, Any]:
    """Each item's file and place, and in a table its first columns."""
    numbers = call.numbers[:1000]
    frame = metadata(call.dataset).iloc[numbers, : _ROW_COLUMNS if call.dataset.kind == "table" else 0]
    items = call.dataset.items
    places = ["" if items.whole_files else f" at {start:,}" for start in items.spans["start"][numbers]]
    names = [items.source(number).name + place for number, place in zip(numbers, places, strict=True)]
    cells = frame.astype(object).to_numpy().tolist()
    return {
        "names": names,
        "index": items.spans["start"][numbers].tolist(),
        "columns": list(frame),
        "cells": cells,
    }


def card(call: Call) -> dict[str, Any]:
    numbers = np.sort(call.numbers)
    numbers = numbers[np.diff(numbers, prepend=-1) > 0]
    found = cards.card(call.dataset, call.run, numbers)
    pictures = [(picture, *_picture(call, picture, _CARD_CELLS)) for picture in found.pictures]
    tags = {tag: int(tagged[numbers].sum()) for tag, tagged in call.dataset.ledger.labels.tags.items()}
    return {
        "centre": found.centre,
        "pictures": [about | {"shades": shades(picture, shape)} for picture, shape, about in pictures],
        "spreads": [
            {
                "name": s.centre.name,
                "x": _axis(call, s.centre.x),
                "centre": s.centre.values,
                "quantiles": list(s.quantiles),
            }
            for s in found.spreads
        ],
        "histograms": [vars(histogram) | {"x": _axis(call, histogram.x)} for histogram in found.histograms],
        "apart": found.apart,
        "facts": list(found.facts.items()),
        "tags": [(tag, count) for tag, count in tags.items() if count],
    }


def detail(call: Call) -> dict[str, Any]:
    dataset, number = call.dataset, int(call.numbers[0])
    views, problem = cards.item_views(dataset, number, detail=True)
    labels, source = dataset.ledger.labels, dataset.items.source(number)
    pictures = []
    for picture in views.pictures:
        shape, about = _picture(call, picture, _DETAIL_CELLS)
        values = resize(picture.values, shape)
        pictures.append(
            about
            | {
                "values": values,
                "unit": picture.unit,
                "box": picture.box,
                "limits": picture.limits or bulk(values),
            }
        )
    curves = [
        {
            "name": curve.name,
            "unit": curve.unit,
            "x": _axis(call, curve.x, _DETAIL_POINTS),
            "values": resize(curve.values, (min(len(curve.values), _DETAIL_POINTS),)),
        }
        for curve in views.curves
    ]
    facts = [(*titled(str(name)), value) for name, value in metadata(dataset).iloc[number].dropna().items()]
    named = labels.label[number] >= 0
    where = [("File", "", str(source.path)), ("Index", "", dataset.items.spans["start"][number])]
    return {
        "name": source.name,
        "problem": problem,
        "pictures": pictures,
        "curves": curves,
        "facts": [*facts, *where, ("Item", "", dataset.items.ids(np.array([number]))[0])],
        "origin": f"{ORIGINS[labels.origin[number]]} {labels.authors[labels.author[number]]}".strip().replace(
            " ", ", by ", 1
        )
        if named
        else "",
        "tags": [tag for tag, tagged in labels.tags.items() if tagged[number]],
        "note": labels.notes.get(number, ""),
        "similar": cards.most_similar(call.run, number),
    }


def note(call: Call) -> dict[str, str]:
    return {"note": call.dataset.ledger.labels.notes.get(int(call.numbers[0]), "")}


ROUTES = [route(answer) for answer in (members, thumbnails, rows, card, detail, note)]
