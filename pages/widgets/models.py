"""Training a model on this dataset's labels, and applying a saved one to it."""

from typing import Any

import streamlit as st

from pages.widgets import session
from pages.widgets.forms import settings_form, summary
from pages.widgets.jobs import jobs_panel
from pages.widgets.text import literal, show_error
from sigsift.api import Dataset
from sigsift.confinement import confined
from sigsift.errors import SigSiftError
from sigsift.exports.names import file_name
from sigsift.identify.card import Card, read_card
from sigsift.identify.learners import LEARNERS
from sigsift.store.models import find_model, model_names

_PERCENT = st.column_config.NumberColumn(format="percent")


def models_panel(dataset: Dataset) -> None:
    busy = jobs_panel(dataset.stored, ("train", "apply"))
    for column, panel in zip(st.columns([2, 3], gap="large"), (_training, _applying), strict=True):
        with column:
            try:
                panel(dataset, busy)
            except SigSiftError as error:
                show_error(error)


def _submit(dataset: Dataset, task: str, title: str, **arguments: Any) -> None:
    session.store().jobs.submit(dataset.stored.id, "long", task, title, arguments)
    st.rerun()


def _training(dataset: Dataset, busy: bool) -> None:
    st.markdown("##### Train a model")
    stored, labels = dataset.stored, dataset.stored.ledger.labels
    if not (labels.label[labels.current] >= 0).any():
        st.info("A model learns from your labels. Name a few items or clusters first.")
        st.page_link("pages/explore.py", label="Go to Explore", icon=":material/arrow_forward:")
        return
    name = st.text_input(
        "Model name",
        dataset.name.replace("/", " "),
        key=f"model name {stored.uid}",
        help="A model that exists keeps what it learned from other datasets, and adds these labels.",
    )
    fitting = [method for method in LEARNERS.names if stored.kind in LEARNERS[method].kinds]
    method = st.selectbox("Method", [None, *fitting], format_func=lambda method: method or "automatic")
    settings = {}
    if method:
        st.caption(summary(LEARNERS[method]))
        settings = settings_form(LEARNERS[method], {}, f"train {method}")
    fresh = name in model_names(stored.root) and st.checkbox("Forget what it learned from other datasets")
    if st.button("Train", type="primary", disabled=busy or not name.strip()):
        if confined() and file_name(name.strip()) != name.strip():
            raise SigSiftError(
                f"A shared server keeps models in its workspace. Try the name {file_name(name.strip())}."
            )
        _submit(dataset, "train", "Train", model=name, method=method, settings=settings, fresh=fresh)


def _applying(dataset: Dataset, busy: bool) -> None:
    st.markdown("##### Apply a saved model")
    root = dataset.stored.root
    if not (names := model_names(root)):
        st.info("There is no model in this workspace yet. Train one, and it can identify any dataset.")
        return
    picker, button = st.columns([3, 2], vertical_alignment="bottom")
    name = picker.selectbox("Model", names)
    card = read_card(find_model(root, name))
    fits = card.kind == dataset.stored.kind
    wanted = button.button("Apply to this dataset", disabled=busy or not fits, width="stretch")
    if not fits:
        st.warning(f"This model is for {card.kind} data, and this dataset holds {dataset.stored.kind} data.")
    any_band = fits and st.checkbox("Also judge bands and time scales that it has not seen")
    _describe(card)
    if dataset.stored.run().record["recipe"]["features"] == "learned":
        st.page_link("pages/explore.py", label="See its clusters in Explore", icon=":material/arrow_forward:")
    if wanted:
        _submit(dataset, "apply", "Apply", model=name, any_band=any_band)


def _describe(card: Card) -> None:
    scores, taught = card.confusion, ", ".join(card.datasets.values())
    st.caption(literal(f"Method {card.method}, trained on {taught} on {card.created[:10]}. {card.headline}"))
    rates = {"True positives": scores.true_positive_rate, "False positives": scores.false_positive_rate}
    st.dataframe(
        {"Class": card.classes, "Labels": card.examples, "Held out": scores.support, **rates},
        hide_index=True,
        column_config=dict.fromkeys(rates, _PERCENT),
    )
