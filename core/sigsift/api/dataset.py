"""One dataset: its items, clusters and labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.exports import writing
from sigsift.exports.selection import Selection
from sigsift.methods import build
from sigsift.pipeline import auditing, bands, disputes, history, identifying, metadata, reviewing
from sigsift.pipeline.accuracy import Accuracy, held_out
from sigsift.pipeline.grouping import grouping
from sigsift.pipeline.importing import Imported, import_labels
from sigsift.pipeline.matching import match
from sigsift.pipeline.naming import Editor
from sigsift.progress import Progress
from sigsift.readers.options import ReadOptions
from sigsift.store.dataset import StoredDataset

if TYPE_CHECKING:
    import pandas as pd

    from sigsift.pipeline.relinking import Relinked


@dataclass(frozen=True)
class Dataset:
    stored: StoredDataset
    author: str
    progress: Progress

    @property
    def name(self) -> str:
        return self.stored.name

    @property
    def editor(self) -> Editor:
        """Every edit that the Explore page offers, by item number."""
        return Editor(self.stored, self.author)

    def selection(
        self,
        labels: str | Sequence[str] = (),
        origins: str | Sequence[str] = (),
        run: int | None = None,
        min_confidence: float | None = None,
        clusters: Sequence[int] = (),
    ) -> Selection:
        """The items within these limits. With `min_confidence`, predictions that reach it count as labels."""
        analysis = self.stored.run(run) if run or self.stored.settings.get("run") else None
        labels, origins = ([names] if isinstance(names, str) else names for names in (labels, origins))
        return Selection(self.stored, analysis, labels, origins, min_confidence, clusters)

    def frame(self, **limits: Any) -> pd.DataFrame:
        """The table that `export` writes, limited as in `selection`."""
        return self.selection(**limits).frame

    def export(
        self, out: str | Path, format: str | None = None, overwrite: bool = False, **limits: Any
    ) -> int:
        """Write the items to `out`, limited as in `selection`. Returns how many there are."""
        selection = self.selection(**limits)
        writing.export(selection, Path(out).expanduser(), format, overwrite, self.progress)
        return len(selection.numbers)

    def name_cluster(self, cluster: int, label: str | None, overwrite: bool = False) -> str:
        """Label a cluster's members, except those with a label of their own unless `overwrite`."""
        members = grouping(self.stored, self.stored.run()).numbers(cluster)
        return self.editor.label(members, label, group=True, overwrite=overwrite).text

    def label(self, items: str | Sequence[str], label: str | None) -> str:
        """Label items that you have looked at, given by id or file name. None removes their label."""
        return self.editor.label(self._numbers(items), label).text

    def _numbers(self, items: str | Sequence[str]) -> np.ndarray:
        import pandas as pd

        asked = pd.DataFrame({"item": [items] if isinstance(items, str) else list(items)})
        rows, numbers = match(self.stored, asked)
        for missing in asked["item"].drop(np.unique(rows)):
            raise SigSiftError(f"There is no item or file '{missing}' in '{self.name}'.")
        return np.unique(numbers)

    def undo(self) -> str:
        return self.editor.undo().text

    def redo(self) -> str:
        return self.editor.redo().text

    def history(
        self, by: str | None = None, item: str | None = None, limit: int | None = None
    ) -> pd.DataFrame:
        """Actions, newest first: all, or those `by` one person, or those on one `item`."""
        numbers = [None] if item is None else self._numbers(item).tolist()
        if len(numbers) > 1:
            raise SigSiftError(f"'{item}' holds {len(numbers):,} items. Give one item's id, as in an export.")
        return history.history(self.stored, by, numbers[0], limit)

    def contributions(self) -> pd.DataFrame:
        """How many items carry each person's label, by origin, and how many actions each has made."""
        return history.contributions(self.stored)

    def agreement(self) -> pd.DataFrame:
        """For each pair of people: the items both labelled one by one, the share alike, and Cohen's kappa."""
        return disputes.agreement(disputes.debate(self.stored))

    def disagreements(self) -> pd.DataFrame:
        """The items that people have labelled differently, with what each of them says."""
        return disputes.disagreements(self.stored)

    def settle(self, label: str, items: str | Sequence[str] = (), against: str | Sequence[str] = ()) -> str:
        """Settle as `label` either these `items`, or all that are disputed between it and `against`."""
        if bool(len(items)) == bool(len(against)):
            raise SigSiftError("Give either the items to settle, or the labels to settle against.")
        others = [against] if isinstance(against, str) else against
        numbers = self._numbers(items) if len(items) else disputes.between(self.stored, (label, *others))
        return disputes.settle(self.editor, numbers, label).text

    def compare(self, run: int | None = None) -> pd.DataFrame:
        """Make a run with every clusterer on the same features, and return their scores."""
        from sigsift.pipeline import comparing

        return comparing.compare(self.stored, self.progress, run)

    def pick(self, run: int) -> str:
        """Make a run the current one."""
        from sigsift.pipeline import comparing

        return comparing.pick(self.stored, run)

    def save_encoder(self, out: str | Path, overwrite: bool = False) -> str:
        """Keep the current run's autoencoder, for another dataset's setting `encoder`."""
        from sigsift.pipeline import encoders

        return encoders.save_encoder(self.stored, self.stored.run(), Path(out).expanduser(), overwrite)

    def set_remedy(self, label: str, remedy: str) -> str:
        """Choose what is done about a label's interference."""
        from sigsift.pipeline import remedies

        return remedies.set_remedy(self.editor, label, remedy).text

    def mask(self, item: str, remedy: str | None = None) -> np.ndarray:
        """(subints, ascending channels): what a remedy zaps in one fold. By default, its label's remedy."""
        from sigsift.pipeline import remedies

        return remedies.item_mask(self.stored, int(self._numbers(item)[0]), remedy).zapped

    def identify(self) -> str:
        """Spread the labels to every item. The predictions appear in `frame`, and change no label."""
        self.progress.step("Spreading labels")
        return identifying.summary(self.stored, identifying.identify(self.stored))

    def accept(self, confidence: float = identifying.SURE) -> str:
        """Label the unlabelled items that are predicted at least this surely."""
        return identifying.accept(self.editor, confidence).text

    def review(self, queue: reviewing.Queue = "uncertain", count: int = 20) -> pd.DataFrame:
        """Rows of `frame` to look at, best first: `uncertain`, `unknown`, `wrong`, `unusual` or `audit`."""
        identifying.refreshed(self.stored)
        numbers, everything = reviewing.listed(self.stored, queue, count), self.selection()
        rows = everything.frame.set_axis(everything.numbers).loc[numbers].reset_index(drop=True)
        return (
            rows.drop(columns=["label", "predicted", "confidence", "unknown"]) if queue == "audit" else rows
        )

    def accuracy(self, split_by: str = "file") -> Accuracy:
        """How well spreading names held-out labels. `split_by` may be a metadata column, such as `source`."""
        return held_out(self.stored, split_by)

    def start_audit(self, size: int = auditing.USUAL_SIZE, seed: int | None = None) -> pd.DataFrame:
        """A random sample of the items that nobody has looked at. Label them all, then call `audit`."""
        auditing.start(self.stored, size, seed)
        return self.review("audit", size)

    def audit(self) -> auditing.Audit | None:
        """How the latest sample's labels compare with what was predicted when it was drawn."""
        return auditing.outcome(self.stored)

    def relink(self, *folders: str | Path) -> Relinked:
        """Find moved source files in these folders, by their content. Their labels stay with them."""
        from sigsift.pipeline import relinking

        return relinking.relink(self.stored, folders, self.progress)

    def import_labels(self, path: str | Path) -> Imported:
        return import_labels(self.editor, Path(path).expanduser())

    def import_truth(self, path: str | Path) -> int:
        """Keep a label file hidden, to score runs against. Returns how many items it covers."""
        return metadata.attach_truth(self.stored, Path(path).expanduser())

    def join(self, path: str | Path, **options: Any) -> int:
        """Add a table's columns to the items' metadata. Returns how many items it covers."""
        return metadata.join(self.stored, Path(path).expanduser(), build(ReadOptions, options))

    def set_band_plan(self, path: str | Path, **options: Any) -> int:
        """Lay a table of frequency ranges and their users over this dataset. Returns how many it has."""
        return bands.attach_plan(self.stored, Path(path).expanduser(), build(ReadOptions, options))
