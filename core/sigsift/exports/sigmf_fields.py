"""SigMF metadata for items, and new recordings of their samples."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sigsift.exports.selection import PREDICTED, Selection
from sigsift.progress import Progress
from sigsift.readers.samples import Tuning
from sigsift.readers.sigmf import DATA, META
from sigsift.signals import Recording, Span

Fields = dict[str, Any]
VERSION = "1.2.5"
_EXTENSION = {"name": "sigsift", "version": "1.0.0", "optional": True}
_BLOCK = 1 << 22


def said(selection: Selection) -> list[Fields]:
    """For each selected item, the fields of its annotation that say what it is."""
    frame, named = selection.frame, selection.named
    columns = {
        "core:label": named["label"],
        "core:comment": frame["note"],
        "core:generator": "SigSift",
        "sigsift:item": frame["item"],
        "sigsift:cluster": frame["cluster"],
        "sigsift:origin": named["origin"],
        "sigsift:author": frame["author"],
        "sigsift:tags": frame["tags"],
        "sigsift:confidence": frame["confidence"].where(named["origin"] == PREDICTED),
    }
    rows = pd.DataFrame(columns).to_dict("records")
    return [{key: value for key, value in row.items() if pd.notna(value)} for row in rows]


def placed(span: Span, start: int, count: int, tuning: Tuning) -> Fields:
    """Where an annotation lies. Its edges are at radio frequency if the tuning is known, else offsets."""
    fields: Fields = {"core:sample_start": start, "core:sample_count": count}
    if tuning.sample_rate_hz and (span.low, span.high) != (Span().low, Span().high):
        for edge, cycles in (("lower", span.low), ("upper", span.high)):
            fields[f"core:freq_{edge}_edge"] = (tuning.centre_freq_hz or 0) + cycles * tuning.sample_rate_hz
    return fields


def tuning_at(recording: Recording, span: Span, date: datetime | None = None) -> Tuning:
    signal = recording.read(span._replace(stop=span.start + 1))
    return Tuning(signal.sample_rate_hz, signal.centre_freq_hz, date)


def capture(start: int, tuning: Tuning) -> Fields:
    date = tuning.date and f"{tuning.date:%Y-%m-%dT%H:%M:%S.%f}Z"
    return stated(
        {"core:sample_start": start, "core:frequency": tuning.centre_freq_hz, "core:datetime": date}
    )


def stated(fields: Mapping[str, Any]) -> Fields:
    return {key: value for key, value in fields.items() if value is not None}


def new_meta(datatype: str, tuning: Tuning, captures: Sequence[Fields], source_name: str) -> Fields:
    head = {
        "core:datatype": datatype,
        "core:version": VERSION,
        "core:sample_rate": tuning.sample_rate_hz,
        "sigsift:source_file": source_name,
    }
    return {"global": stated(head), "captures": list(captures)}


def save_meta(meta: Fields, annotations: Iterable[Fields], stem: Path) -> None:
    head = {**meta["global"], "core:version": meta["global"].get("core:version", VERSION)}
    extensions = head.get("core:extensions") or []
    if isinstance(extensions, dict):  # as they were declared before SigMF 1.0
        extensions = [{"name": name, "version": str(v), "optional": True} for name, v in extensions.items()]
    head["core:extensions"] = extensions if _EXTENSION in extensions else [*extensions, _EXTENSION]
    ordered = sorted(annotations, key=lambda fields: float(fields["core:sample_start"]))
    whole = meta | {"global": head, "captures": meta.get("captures") or [], "annotations": ordered}
    Path(f"{stem}{META}").write_text(json.dumps(whole, indent=2), encoding="utf-8")


def save_samples(
    recording: Recording, spans: Sequence[Span], stem: Path, progress: Progress
) -> tuple[str, list[int]]:
    """Write the spans end to end. Returns their datatype, and where each starts and the last ends."""
    edges, samples = [0], np.zeros(0, np.complex64)
    with Path(f"{stem}{DATA}").open("xb") as file:  # never through a link to a source
        for span in spans:
            edges.append(edges[-1])
            for start in range(span.start, span.stop, _BLOCK):
                if span.stop - span.start > _BLOCK:
                    progress.step("Copying samples", start - span.start, span.stop - span.start)
                samples = recording.read(Span(start, min(start + _BLOCK, span.stop), span.part)).samples
                file.write(samples.astype("<c8" if np.iscomplexobj(samples) else "<f4").tobytes())
                edges[-1] += len(samples)
    return "cf32_le" if np.iscomplexobj(samples) else "rf32_le", edges
