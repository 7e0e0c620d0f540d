"""Change the recipe, watch the job, and compare runs."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pages.widgets import session
from pages.widgets.compare import compare_panel
from pages.widgets.diagnostics import diagnostics_panel
from pages.widgets.jobs import jobs_panel
from pages.widgets.recipe import recipe_form
from pages.widgets.tabs import lazy_tabs
from pages.widgets.terrain import terrain_panel
from pages.widgets.text import literal
from sigsift.api import Dataset
from sigsift.jobs.submitting import submit_recipe
from sigsift.pipeline.agreement import against_truth
from sigsift.pipeline.encoders import training_estimate
from sigsift.signals import Kind

_COUNTS = {"items": "Items", "clusters": "Clusters", "noise": "In no cluster"}
_SCORES = {
    "ARI against truth": st.column_config.NumberColumn(
        format="%.3f", help="How closely the clusters follow the hidden truth: 1 is exactly, 0 is by chance."
    ),
    "Right after 15 names": st.column_config.NumberColumn(
        format="percent", help="The share of items whose label is true once at most 15 clusters are named."
    ),
}


def new_run(dataset: Dataset, kind: Kind) -> None:
    (chooser, actions), progress = st.columns([1, 2], vertical_alignment="bottom"), st.container()
    recipe = recipe_form(dataset.stored, kind, chooser)
    with actions, st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Run", type="primary", icon=":material/play_arrow:"):
            submit_recipe(session.store(), dataset.stored, kind, recipe)
        if dataset.stored.runs() and st.button("Explore the current run", icon=":material/scatter_plot:"):
            session.go("explore", dataset.stored)
        estimate = training_estimate(dataset.stored, recipe)
        st.caption(literal(estimate or "Only what changed is computed again. Labels stay."))
    with progress:
        jobs_panel(dataset.stored, ("run", "demo"))


def runs(dataset: Dataset) -> None:
    stored, rows = dataset.stored, []
    by_title = {run.title: run for run in reversed(stored.runs())}
    for title, run in by_title.items():
        scores = dict(zip(_SCORES, against_truth(stored, run) or (), strict=False))
        counts = {heading: run.record[name] for name, heading in _COUNTS.items()}
        rows.append(
            {"Run": title, **counts, "Seconds": round(sum(run.record["seconds"].values()), 1), **scores}
        )
    st.dataframe(rows, column_config=_SCORES)
    run = by_title[
        st.columns(2)[0].selectbox("Look into", by_title, list(by_title).index(stored.run().title))
    ]
    for note in run.record["notes"]:
        st.caption(literal(note))
    terrain_panel(run)
    diagnostics_panel(dataset, run)
    with st.expander("Parameters, versions and timings"):
        st.json({name: run.record[name] for name in ("recipe", "parameters", "versions", "seconds")})


dataset = session.require_dataset("Analyse changes how a dataset is mapped and clustered.", analysed=False)
if (kind := dataset.stored.kind) is None:
    if not jobs_panel(dataset.stored, ("run", "demo")):
        session.empty_state("This dataset holds nothing yet.", "data", "Add files")
    st.stop()
no_run = partial(st.info, "There is no run yet. Press Run on the Recipe tab.")
analysed = bool(dataset.stored.runs())
panels: dict[str, Callable[[], object]] = {
    "Recipe": partial(new_run, dataset, kind),
    "Runs": partial(runs, dataset) if analysed else no_run,
    "Compare": partial(compare_panel, dataset) if analysed else no_run,
}
lazy_tabs(panels, "analyse")
