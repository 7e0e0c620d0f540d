"""Labels from a user's table."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.pipeline.matching import match
from sigsift.pipeline.metadata import about, label_table
from sigsift.pipeline.naming import TAG_SEPARATOR, Editor
from sigsift.progress import counted
from sigsift.readers.tables import plain_text


@dataclass(frozen=True)
class Imported:
    changed: int
    replaced: int
    """Of those changed, how many had another label before."""
    unchanged: int
    unmatched: list[str]

    def __str__(self) -> str:
        parts = [f"Imported {counted(self.changed, 'label')}"]
        parts += [f"{self.replaced:,} replaced another label"] * bool(self.replaced)
        parts += [f"{self.unchanged:,} were there already"] * bool(self.unchanged)
        examples = ", ".join(self.unmatched[:5])
        parts += [f"{counted(len(self.unmatched), 'row')} matched no item ({examples})"] * bool(
            self.unmatched
        )
        return "; ".join(parts) + "."


def import_labels(editor: Editor, path: Path) -> Imported:
    """Columns: `item` or `file` (and perhaps `index`), `label`, and optionally `tags`.

    An empty label changes nothing, and nor does one that the item already has. All is saved, or none.
    """
    import pandas as pd

    dataset = editor.dataset
    with about(path), dataset.ledger.writing() as labels:
        frame = label_table(path)
        frame["label"] = frame["label"].where(frame["label"].isin(labels.names), plain_text(frame["label"]))
        frame = frame[
            (frame.reindex(columns=["label", "tags"], fill_value="") != "").any(axis=1)
        ].reset_index(drop=True)
        rows, numbers = match(dataset, frame)
        names = frame["file" if "file" in frame else "item"]
        if len(frame) and not len(rows):
            raise SigSiftError(
                f"None of its rows matches an item of '{dataset.name}'; the first is '{names.iloc[0]}'."
            )
        said = pd.DataFrame({"number": numbers, "label": frame["label"].array.take(rows), "row": rows})
        said = (
            said[said["label"] != ""]
            .drop_duplicates(["number", "label"])
            .sort_values("number", kind="stable")
        )
        if len(clash := said[said["number"].duplicated(keep=False)]):
            first, second = clash["label"].iloc[:2]
            raise SigSiftError(
                f"It calls {names.iloc[clash['row'].iloc[0]]} both “{first}” and “{second}”. Keep one."
            )
        before = np.array(labels.texts(), object)[labels.label[said["number"]]]
        differs = before != said["label"].to_numpy(object)
        if "tags" in frame:
            tags = pd.Series(frame["tags"].array.take(rows), numbers)
            tags = tags[tags != ""].str.split(TAG_SEPARATOR).explode().astype("str").str.strip()
            for tag in tags[tags != ""].unique():
                members = tags.index[tags == tag].to_numpy()
                if tag not in labels.tags or not labels.tags[tag][members].all():
                    editor.tag(members, tag)
        if differs.any():
            says = f"Imported {counted(int(differs.sum()), 'label')} from {path.name}"
            editor.assign(said["number"].to_numpy()[differs], said["label"][differs], "imported", says)
    replaced = int(pd.notna(before[differs]).sum())
    return Imported(int(differs.sum()), replaced, int((~differs).sum()), names.drop(np.unique(rows)).tolist())
