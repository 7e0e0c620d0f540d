"""The items that an export covers, as one table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from sigsift.clusters.levels import members_of
from sigsift.errors import SigSiftError
from sigsift.pipeline.grouping import NOISE, grouping
from sigsift.pipeline.metadata import metadata
from sigsift.pipeline.naming import TAG_SEPARATOR
from sigsift.store.dataset import StoredDataset
from sigsift.store.labels import NONE, ORIGINS, Labels
from sigsift.store.predictions import load_predictions
from sigsift.store.runs import Run
from sigsift.store.sources import SourceFile
from sigsift.store.text import clean_name

if TYPE_CHECKING:
    import pandas as pd

PREDICTED = "predicted"
EXPORT_ORIGINS = (*ORIGINS, PREDICTED)


@dataclass(frozen=True)
class Group:
    """The selected items of one label, or the unnamed ones of one cluster."""

    name: str
    label: str | None
    rows: np.ndarray
    """Positions in the selection."""


def cluster_name(cluster: int) -> str:
    return "In no cluster" if cluster == NOISE else f"Cluster {cluster}"


@dataclass(frozen=True)
class Selection:
    """Every item, or only those within all the limits given.

    Predictions play no part unless `min_confidence` is given or `origins` names `predicted`. An item
    without a label then counts under its predicted class if that is confident enough, and is left out
    otherwise. A label always outranks a prediction.
    """

    dataset: StoredDataset
    run: Run | None
    labels: Sequence[str] = ()
    origins: Sequence[str] = ()
    min_confidence: float | None = None
    clusters: Sequence[int] = ()

    @property
    def predicting(self) -> bool:
        return self.min_confidence is not None or PREDICTED in self.origins

    @cached_property
    def state(self) -> Labels:
        return self.dataset.ledger.labels

    @cached_property
    def analysis(self) -> Run:
        """The run, for a format that cannot do without one."""
        return self.run or self.dataset.run()

    @cached_property
    def _naming(self) -> tuple[list[str | None], np.ndarray, np.ndarray]:
        """The classes; and by item number, an index into them and one into `EXPORT_ORIGINS`."""
        texts, codes, origins = self.state.texts()[:-1], self.state.label.copy(), self.state.origin.copy()
        if not self.predicting:
            return texts, codes, origins
        from sigsift.pipeline.identifying import acceptable

        if not 0 <= (least := self.min_confidence or 0) <= 1:
            raise SigSiftError(f"The least confidence must be from 0 to 1; got {least:g}.")
        if (guess := load_predictions(self.dataset)) is None:
            raise SigSiftError(
                "This dataset has no predictions to limit by. Identify its items first, or drop that limit."
            )
        texts += [name for name in guess.classes if name not in texts]
        sure = acceptable(self.dataset, guess, least)
        codes[sure] = np.array([texts.index(name) for name in guess.classes])[guess.predicted[sure]]
        origins[sure] = EXPORT_ORIGINS.index(PREDICTED)
        return texts, codes, origins

    @cached_property
    def _clusters(self) -> np.ndarray:
        count = len(self.dataset.items)
        if self.run is None:
            return np.full(count, NOISE)
        return self.run.by_number(grouping(self.dataset, self.run).clusters, count, NOISE)

    @cached_property
    def numbers(self) -> np.ndarray:
        texts, codes, origins = self._naming
        chosen = self.state.current & (codes != NONE if self.predicting else True)
        if self.labels:
            chosen &= np.isin(codes, _codes("label", self.labels, texts))
        if self.origins:
            chosen &= np.isin(origins, _codes("origin", self.origins, EXPORT_ORIGINS))
        if self.clusters:
            groups = grouping(self.dataset, self.analysis)
            members = np.concatenate([groups.numbers(cluster) for cluster in self.clusters])
            chosen &= np.isin(np.arange(len(chosen)), members)
        return np.flatnonzero(chosen)

    @cached_property
    def named(self) -> pd.DataFrame:
        """For each of `numbers`, its `cluster`, and the `label` that it counts under, with its `origin`."""
        import pandas as pd

        (texts, codes, origins), numbers = self._naming, self.numbers
        return pd.DataFrame(
            {
                "cluster": self._clusters[numbers],
                "label": _texts(texts, codes[numbers]),
                "origin": _texts(EXPORT_ORIGINS, origins[numbers]),
            }
        )

    @cached_property
    def groups(self) -> list[Group]:
        """The labels, largest first, and then what is unnamed in each cluster."""
        texts, codes = self._naming[0], self._naming[1][self.numbers]
        named = [Group(str(texts[c]), texts[c], rows) for c, rows in members_of(codes).items() if c != NONE]
        rest = np.flatnonzero(codes == NONE)
        clusters = members_of(self._clusters[self.numbers[rest]]) if len(rest) else {}
        unnamed = [Group(cluster_name(cluster), None, rest[rows]) for cluster, rows in clusters.items()]
        return sorted(named + unnamed, key=lambda group: (group.label is None, -len(group.rows)))

    @cached_property
    def by_source(self) -> list[tuple[SourceFile, np.ndarray]]:
        """Each file, with the positions of its items in the selection."""
        items = self.dataset.items
        return [
            (items.sources[id], rows) for id, rows in members_of(items.spans["source"][self.numbers]).items()
        ]

    @cached_property
    def frame(self) -> pd.DataFrame:
        return self.table()

    def table(self, most: int | None = None) -> pd.DataFrame:
        """A row for each item. One that the run left out has cluster -1 and no place on the map."""
        import pandas as pd

        numbers, run, state, items = self.numbers[:most], self.run, self.state, self.dataset.items
        xy = run.by_number(run.xy, len(items), np.nan)[numbers] if run else np.full((len(numbers), 2), np.nan)
        guess = load_predictions(self.dataset)
        unjudged = {
            "predicted": _texts([], np.full(len(numbers), NONE)),
            "confidence": np.nan,
            "unknown": False,
        }
        own = {
            "item": items.ids(numbers),
            "file": items.of_source("name", numbers),
            "index": items.spans["start"][numbers],
            "cluster": self._clusters[numbers],
            "x": xy[:, 0],
            "y": xy[:, 1],
            "label": _texts(state.texts(), state.label[numbers]),
            "origin": _texts(ORIGINS, state.origin[numbers]),
            "author": _texts([author or None for author in state.authors], state.author[numbers]),
            "tags": _tags(state, numbers),
            **(guess.columns(numbers) if guess else unjudged),
        }
        after = {
            "path": items.of_source("path", numbers),
            "note": pd.Series(state.notes, dtype="str").replace("", None).reindex(numbers).array,
            "set_aside": state.aside[numbers],
        }
        facts = metadata(self.dataset).iloc[numbers].reset_index(drop=True)
        return pd.concat([pd.DataFrame(own), facts, pd.DataFrame(after)], axis=1)


def _codes(what: str, asked: Sequence[str], known: Sequence[str | None]) -> list[int]:
    names = [clean_name(text, what) for text in asked]
    for unknown in set(names) - set(known):
        choices = ", ".join(filter(None, known)) or "none"
        raise SigSiftError(f"There is no {what} '{unknown}'. Choose from: {choices}.")
    return [known.index(name) for name in names]


def _texts(choices: Sequence[str | None], codes: np.ndarray) -> pd.Series:
    import pandas as pd

    return pd.Series(pd.array([*choices, None], dtype="str").take(codes))


def _tags(state: Labels, numbers: np.ndarray) -> pd.Series:
    import pandas as pd

    joined = pd.Series("", index=range(len(numbers)), dtype="str")
    for tag, members in sorted(state.tags.items()):
        joined = joined.mask(members[numbers], joined + TAG_SEPARATOR + tag)
    return joined.str[1:].replace("", None)
