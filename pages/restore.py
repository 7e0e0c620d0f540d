"""Restore dirty interferometer images, and compare methods."""

from typing import Any, get_args

import streamlit as st

from pages.widgets import session
from pages.widgets.forms import settings_form
from pages.widgets.jobs import jobs_panel, latest_jobs
from pages.widgets.restoration import trial_panel
from pages.widgets.text import literal
from sigsift.pipeline.restoring_networks import trained
from sigsift.pipeline.restoring_trials import Role, Scene, Trial
from sigsift.restore import RESTORERS
from sigsift.restore.designs import Architecture, Design
from sigsift.restore.restoration import Imaging
from sigsift.simulate.interferometer import Observing

store = session.store()
networks = {name: trained(store.root, name) for name in get_args(Architecture)}
Inputs = tuple[dict[Role, Any], dict[str, Any]]  # uploads by their role, and settings


def simulation() -> Inputs:
    settings = settings_form(Scene, {}, "scene")
    with st.expander("Array and noise, or your own sky"):
        settings |= settings_form(Observing, {}, "observing")
        table = st.file_uploader(
            "Antenna table", help="Metres under east and north, or x, y and z. Default: VLA A"
        )
        return {"antennas": table, "sky": st.file_uploader("Model image of a sky")}, settings


def own_files() -> Inputs:
    uploads: dict[Role, Any] = {
        "dirty": st.file_uploader("Dirty image (FITS)"),
        "psf": st.file_uploader(
            "Its beam (PSF)", help="Not needed if the image holds it as the extension PSF"
        ),
    }
    with st.expander("True sky, plane and beam"):
        uploads["truth"] = st.file_uploader("True sky, in flux per pixel")
        plane = st.number_input("Plane of a cube", 0, value=None, placeholder="not a cube")
        return uploads, settings_form(Imaging, {}, "imaging", 1) | {
            "plane": None if plane is None else str(plane)
        }


def methods_form() -> dict[str, dict[str, Any]]:
    ready = [name for name in RESTORERS.names if networks.get(name, True)]
    chosen = st.pills(
        "Methods",
        ready,
        selection_mode="multi",
        wrap=True,
        default=ready,
        format_func=lambda n: RESTORERS[n].title,
    )
    methods: dict[str, dict[str, Any]] = {name: {} for name in ready if name in chosen}
    with st.expander("Settings of the methods"):
        for name in (name for name in methods if name not in networks):
            st.markdown(f"**{RESTORERS[name].title}**")
            methods[name] = settings_form(RESTORERS[name], {}, f"restorer {name}")
    return methods


def submit(inputs: Inputs, methods: dict[str, dict[str, Any]]) -> None:
    trial, (uploads, settings) = Trial.new(store.root), inputs
    for role, upload in uploads.items():
        if upload:
            trial.keep(role, upload.name, upload.getvalue())
    arguments = {
        "folder": trial.folder.relative_to(store.root).as_posix(),
        "methods": methods,
        "settings": settings,
    }
    store.jobs.submit(None, "quick", "restore", "Restore", arguments)


def training_form() -> None:
    st.caption("On 250 simulated skies, each seen by three subsets of the VLA. It then joins the methods.")
    settings = settings_form(Design, {}, "design")
    if st.button("Train", icon=":material/model_training:", width="stretch"):
        store.jobs.submit(None, "long", "restore-train", "Train", {"settings": settings})
    for record in filter(None, networks.values()):
        st.caption(literal(record["summary"]))


controls, results = st.columns([3, 8], gap="medium")
with controls:
    sources = {"Simulate": simulation, "Your files": own_files}
    source = st.segmented_control(
        "Image",
        list(sources),
        default="Simulate",
        required=True,
        label_visibility="collapsed",
        width="stretch",
    )
    inputs, methods = sources[source](), methods_form()
    lacking = not methods or not inputs[0].get("dirty", True)
    hint = "Choose a dirty image and at least one method" if lacking else None
    if st.button("Restore", type="primary", disabled=lacking, help=hint, width="stretch"):
        submit(inputs, methods)
    with st.expander("Train SACGAN, CycleGAN or pix2pix"):
        training_form()
with results:
    jobs_panel(None, ["restore-train"], success=False)
    busy, last = jobs_panel(None, ["restore"], success=False), latest_jobs(None, ["restore"])[:1]
    trial = Trial(store.root / last[0].arguments["folder"]) if last and last[0].state == "done" else None
    if trial and (report := trial.report):
        trial_panel(trial, report)
    elif not busy:
        st.subheader("See the sky behind a sparse array's sidelobes", anchor=False)
        st.info(
            "Press **Restore** to simulate a six-antenna observation and compare methods on it, or choose "
            "**Your files** and give a dirty image with its beam."
        )
        st.caption("To cluster images by their sky, add the step **restore** on Analyse.")
