"""When a group's pulses arrive, for datasets whose items have times of arrival."""

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.pipeline.contrast import number, span_of
from sigsift.pipeline.grouping import regroup
from sigsift.pipeline.naming import Editor, Said
from sigsift.progress import counted
from sigsift.store.dataset import StoredDataset
from sigsift.store.runs import Run


def arrivals(dataset: StoredDataset) -> tuple[np.ndarray, str] | None:
    """Each item's time of arrival on its own file's clock, and the unit; None if there is no such thing."""
    return dataset.memo("arrivals", dataset.revision, lambda: _arrivals(dataset))


def _arrivals(dataset: StoredDataset) -> tuple[np.ndarray, str] | None:
    from sigsift.features.column_roles import time_column

    facts, spans = dataset.items.facts, dataset.items.spans
    if dataset.kind == "iq" and "time_s" in facts:
        return facts["time_s"].to_numpy(float), "s"
    if dataset.kind == "iq" and (spans["stop"] - spans["start"] > 1).all():
        return spans["start"].astype(float), "samples"
    if dataset.kind != "table" or (name := time_column(facts.drop(columns="truth"))) is None:
        return None
    if facts[name].dtype.kind == "M":
        return (facts[name] - facts[name].min()).dt.total_seconds().to_numpy(), "s"
    unit = "s" if name.lower().endswith("_s") else f"({name})"
    return facts[name].to_numpy(float, na_value=np.nan), unit


def _by_file(dataset: StoredDataset, numbers: np.ndarray, times: np.ndarray) -> list[np.ndarray]:
    """Positions in `numbers` that share a clock, the largest such set first."""
    sources = np.where(np.isfinite(times[numbers]), dataset.items.spans["source"][numbers], -1)
    return sorted(
        (np.flatnonzero(sources == id) for id in np.unique(sources) if id >= 0), key=len, reverse=True
    )


def repetition(dataset: StoredDataset, numbers: np.ndarray) -> float | None:
    """The group's repetition interval, in the unit of `arrivals`, from the file that holds most of it."""
    from sigsift.clusters.timing import repetition_interval

    if (found := arrivals(dataset)) is None or not (files := _by_file(dataset, numbers, found[0])):
        return None
    chosen = numbers[files[0]]
    if dataset.kind == "iq" and len(chosen) > 1:
        spans = np.sort(dataset.items.spans[chosen], order="start")
        if np.mean(spans["start"][1:] <= spans["stop"][:-1]) > 0.5:  # windows of one continuous signal
            return None
    return repetition_interval(np.sort(found[0][chosen])[:20_000])


def timing_facts(dataset: StoredDataset, numbers: np.ndarray) -> dict[str, str]:
    if (found := arrivals(dataset)) is None or not np.isfinite(times := found[0][numbers]).any():
        return {}
    unit, interval = found[1], repetition(dataset, numbers)
    if interval and unit == "s" and interval < 1:
        repeats = f"{number(interval * 1e3, 4)} ms"
    else:
        repeats = f"{number(interval, 4)} {unit}" if interval else "none found"
    return {
        "First and last seen": f"{span_of(np.nanmin(times), np.nanmax(times))} {unit}",
        "Repetition interval": repeats,
    }


def split_by_timing(editor: Editor, run: Run, numbers: np.ndarray) -> Said:
    """Move each train of regularly spaced pulses to a cluster of its own."""
    from sigsift.clusters.timing import split_by_interval

    if (found := arrivals(editor.dataset)) is None:
        raise SigSiftError("These items have no times of arrival to split by.")
    numbers = run.numbers[run.rows(numbers)]
    trains = np.full(len(numbers), -1)
    for places in _by_file(editor.dataset, numbers, found[0]):
        labels = split_by_interval(found[0][numbers[places]])
        trains[places] = np.where(labels < 0, -1, labels + trains.max() + 1)
    count = int(trains.max(initial=-1)) + 1
    if count == 0 or (trains == 0).all():
        raise SigSiftError(
            "These items do not hold several regular trains of pulses, so they were not split."
        )
    return regroup(
        editor, run, numbers, trains - (trains.min() == 0), f"Split into {counted(count, 'pulse train')}"
    )
