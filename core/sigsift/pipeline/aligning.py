"""Tables share a dataset only if they have much the same columns."""

from typing import Any

from sigsift.pipeline.reading import ReadResult
from sigsift.store.items import Items


def align(result: ReadResult, items: Items) -> None:
    """Spell the one table in `result` as the dataset's first does, or skip it if it is of another sort."""
    source = result.sources[0]
    for batch in items.batches:
        if (other := items.source(batch.first)).state == "read" and other.path != source.path:
            break
    else:
        return
    frame: Any = result.facts[0]
    usual = batch.facts().drop(columns="truth")
    ours, theirs = ({name.casefold() for name in each.select_dtypes("number")} for each in (usual, frame))
    if 4 * len(ours & theirs) < 3 * max(len(ours), len(theirs)):
        result.sources[0] = source.skipped(
            f"Its columns ({', '.join(frame.columns[:8]) or 'unnamed'}) are not those of "
            f"{other.name}. Rename them, or load it into a dataset of its own."
        )
    spelled = {name.casefold(): name for name in usual.columns if name not in frame}
    result.facts[0] = frame.rename(columns=lambda name: spelled.get(name.casefold(), name))
