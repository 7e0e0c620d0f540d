"""Which items an export covers."""

import streamlit as st

from sigsift.api import Dataset
from sigsift.exports.selection import Selection, cluster_name
from sigsift.pipeline.grouping import grouping
from sigsift.progress import counted
from sigsift.store.labels import ORIGINS
from sigsift.store.predictions import load_predictions

_CONFIDENCES = {
    "Do not count": None,
    **{f"Confidence {least} or more": least for least in (0.99, 0.95, 0.9, 0.8, 0.7, 0.5)},
    "Count all": 0.0,
}
_ORIGIN_HELP = "Expert: the item was looked at. Cluster: its group was named. Imported: from a file."
_CONFIDENCE_HELP = (
    "An item without a label then counts under its predicted class, and is left out if that is less sure. "
    "A label always outranks a prediction. Predictions come from the Identify page."
)


def limits(dataset: Dataset) -> Selection:
    """The choices, folded away behind a line that says what they leave."""
    with st.container(horizontal=True, vertical_alignment="center", width="content", key="export-limits"):
        said = st.empty()
        with st.popover("Choose items", icon=":material/filter_list:"), st.container(width=340):
            selection = _chosen(dataset)
    chosen, everything = len(selection.numbers), int(selection.state.current.sum())
    covers = f"All {counted(chosen)}" if chosen == everything else f"{chosen:,} of {counted(everything)}"
    said.markdown(f"{covers}, {selection.named['label'].count():,} named", width="content")
    if not chosen:
        st.warning("No item is left to export. Widen the limits under **Choose items**.")
    return selection


def _chosen(dataset: Dataset) -> Selection:
    stored, predictions = dataset.stored, load_predictions(dataset.stored)
    for_labels, for_origins, for_clusters, for_confidence = (st.container() for _ in range(4))
    choice = for_confidence.selectbox(
        "Predictions",
        list(_CONFIDENCES),
        key=f"export confidence {stored.uid}",
        help=_CONFIDENCE_HELP,
        disabled=predictions is None,
    )
    least = _CONFIDENCES[choice]
    predicted = predictions.classes if predictions and least is not None else ()
    names = sorted({*stored.ledger.labels.names, *predicted}, key=str.casefold)
    labels = for_labels.multiselect("Labels", names, key=f"export labels {stored.uid}", placeholder="All")
    origins = for_origins.multiselect(
        "Origins",
        [*reversed(ORIGINS), *["predicted"] * bool(predicted)],
        key=f"export origins {stored.uid}",
        help=_ORIGIN_HELP,
        placeholder="All",
    )
    run = stored.run()
    clusters = for_clusters.multiselect(
        "Clusters",
        list(grouping(stored, run).members),
        format_func=cluster_name,
        key=f"export clusters {stored.uid} {run.id}",
        placeholder="All",
    )
    return dataset.selection(labels, origins, run.id, least, clusters)
