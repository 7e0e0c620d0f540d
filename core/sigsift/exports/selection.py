"""The items that an export covers, as one table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.pipeline.grouping import NOISE, grouping
from sigsift.pipeline.metadata import metadata
from sigsift.pipeline.naming import TAG_SEPARATOR
from sigsift.store.dataset import StoredDataset
from sigsift.store.labels import ORIGINS, Labels
from sigsift.store.runs import Run

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Selection:
    """Every item, or only those with one of `labels` and one of `origins`."""

    dataset: StoredDataset
    run: Run | None
    labels: Sequence[str] = ()
    origins: Sequence[str] = ()

    @cached_property
    def numbers(self) -> np.ndarray:
        state = self.dataset.ledger.labels
        chosen = state.current.copy()
        for what, asked, codes, values in (
            ("label", self.labels, {text: name.code for text, name in state.names.items()}, state.label),
            ("origin", self.origins, {origin: code for code, origin in enumerate(ORIGINS)}, state.origin),
        ):
            for unknown in set(asked) - set(codes):
                raise SigSiftError(
                    f"There is no {what} '{unknown}'. Choose from: {', '.join(codes) or 'none'}."
                )
            if asked:
                chosen &= np.isin(values, [codes[text] for text in asked])
        return np.flatnonzero(chosen)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """A row for each item. One that the run left out has cluster -1 and no place on the map."""
        import pandas as pd

        numbers, run, state, items = self.numbers, self.run, self.dataset.ledger.labels, self.dataset.items
        clusters, xy = np.full(len(numbers), NOISE), np.full((len(numbers), 2), np.nan)
        if run:
            clusters = run.by_number(grouping(self.dataset, run).clusters, len(items), NOISE)[numbers]
            xy = run.by_number(run.xy, len(items), np.nan)[numbers]

        def texts(choices: Sequence[str | None], codes: np.ndarray) -> pd.Series:
            return pd.Series(pd.array([*choices, None], dtype="str").take(codes[numbers]))

        own = {
            "item": items.ids(numbers),
            "file": items.of_source("name", numbers),
            "index": items.spans["start"][numbers],
            "cluster": clusters,
            "x": xy[:, 0],
            "y": xy[:, 1],
            "label": texts(state.texts(), state.label),
            "origin": texts(ORIGINS, state.origin),
            "author": texts([author or None for author in state.authors], state.author),
            "tags": _tags(state, numbers),
            "predicted": pd.Series(index=range(len(numbers)), dtype="str"),
            "confidence": np.nan,
            "unknown": False,
        }
        after = {
            "path": items.of_source("path", numbers),
            "note": pd.Series(state.notes, dtype="str").replace("", None).reindex(numbers).array,
            "set_aside": state.aside[numbers],
        }
        facts = metadata(self.dataset).iloc[numbers].reset_index(drop=True)
        return pd.concat([pd.DataFrame(own), facts, pd.DataFrame(after)], axis=1)


def _tags(state: Labels, numbers: np.ndarray) -> pd.Series:
    import pandas as pd

    joined = pd.Series("", index=range(len(numbers)), dtype="str")
    for tag, members in sorted(state.tags.items()):
        joined = joined.mask(members[numbers], joined + TAG_SEPARATOR + tag)
    return joined.str[1:].replace("", None)
