"""The form for a run's methods and settings."""

from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import charts
from pages.widgets.forms import settings_form, summary
from pages.widgets.text import literal, show_error
from sigsift.clusters import CLUSTERERS
from sigsift.errors import SigSiftError
from sigsift.features import FEATURES
from sigsift.maps import MAPS
from sigsift.methods import settings_of
from sigsift.pipeline.analysis import table_of
from sigsift.pipeline.loading import current_recipe, describer_of
from sigsift.pipeline.previewing import before_and_after
from sigsift.pipeline.recipe import CHOICES, RECIPES, Recipe
from sigsift.signals import Kind
from sigsift.store.dataset import StoredDataset
from sigsift.views.preparation import STEPS

_SETTING_OF = {
    "gamma": "gamma_exponent",
    "noise": "noise_level",
    "stretch": "stretch_percent",
    "restore": "psf",
}


def recipe_form(dataset: StoredDataset, kind: Kind, chooser: DeltaGenerator) -> Recipe:
    """Starts from the dataset's own recipe. A setting put back to its default stays in the result."""
    usual = current_recipe(dataset, kind)
    features = [name for name in FEATURES.names if kind in FEATURES[name].kinds]
    names = [name for name, recipe in RECIPES.items() if recipe.features in features]
    names = list(dict.fromkeys([*names, usual.name]))
    name = chooser.selectbox("Recipe", names, names.index(usual.name), key=f"recipe {dataset.uid}")
    recipe, key = usual if name == usual.name else RECIPES[name], f"{dataset.uid} {name}"
    chosen: dict[str, dict[str, Any]] = {}
    for column, stage, options in zip(
        st.columns(3), CHOICES, (features, MAPS.names, CLUSTERERS.names), strict=True
    ):
        with column:
            start = getattr(recipe, stage)
            choice = st.selectbox(stage.capitalize(), options, options.index(start), key=f"{key} {stage}")
            recipe = recipe.using(stage, choice)
            st.caption(literal(summary(recipe.method(stage, kind))))
            chosen[stage] = _stage(dataset, kind, recipe, stage, f"{key} {stage} {choice}")
    if FEATURES[recipe.features].on_pictures:
        with st.expander("Preparation of the pictures", True):
            chosen["prepare"] = _preparation(dataset, kind, recipe, f"{key} prepare")
    with st.expander(
        "Cutting into items, and seed" if settings_of(recipe.method("cut", kind)) else "Random seed"
    ):
        for stage in ("cut", "run"):
            chosen[stage] = settings_form(
                recipe.method(stage, kind), recipe.values(stage), f"{key} {stage}", 4
            )
    settings: dict[str, Any] = {}
    for stage, values in chosen.items():
        declared = settings_of(recipe.method(stage, kind))
        earlier = {*usual.values(stage), *RECIPES[name].values(stage)} & declared.keys()
        reset = {each: declared[each].default for each in earlier}
        settings |= {f"{stage}.{each}": value for each, value in (reset | values).items()}
    return replace(recipe, settings=settings)


def _stage(dataset: StoredDataset, kind: Kind, recipe: Recipe, stage: str, key: str) -> dict[str, Any]:
    method, values = recipe.method(stage, kind), recipe.values(stage)
    picked = (
        _columns(dataset, values.get("columns"), key)
        if (stage, recipe.features) == ("features", "columns")
        else None
    )
    if not settings_of(method):
        return {}
    with st.expander("Settings"):
        return settings_form(method, values, key, skip=["training"] if picked is None else ["columns"]) | (
            picked or {}
        )


def _columns(dataset: StoredDataset, chosen: str | None, key: str) -> dict[str, str]:
    from sigsift.features.columns import default_columns

    table = table_of(dataset, np.arange(dataset.count()))
    if table.vectors is not None:
        return {}
    usual = dataset.memo("default columns", dataset.revision, lambda: default_columns(table.frame))
    numeric = [name for name in table.frame if table.frame[name].dtype.kind in "biufmM"]
    start = dataset.run().stages["features"]["column_names"].tolist() if chosen and dataset.runs() else usual
    picked = st.multiselect(
        "Feature columns", numeric, [name for name in start if name in numeric], key=f"{key} picked"
    )
    return {"columns": ",".join(picked)} if picked and picked != usual else {}


def _preparation(dataset: StoredDataset, kind: Kind, recipe: Recipe, key: str) -> dict[str, Any]:
    controls, *panes = st.columns(3)
    with controls:
        about = "  \n".join(f"**{name}**: {literal(text)}" for name, text in STEPS.items())
        start = recipe.built("prepare", kind).names
        steps = st.multiselect(
            "Steps, in order", list(STEPS), start, key=f"{key} steps", help=about, placeholder="None"
        )
        unused = ["steps", *(setting for step, setting in _SETTING_OF.items() if step not in steps)]
        values = settings_form(recipe.method("prepare", kind), recipe.values("prepare"), key, skip=unused)
        numbers = np.flatnonzero(dataset.ledger.labels.current)
        number = numbers[st.number_input("Preview on item", 1, len(numbers), key=f"{key} item") - 1]
    values |= {"steps": ",".join(steps)} if steps else {}
    trial = replace(recipe, settings={f"prepare.{name}": value for name, value in values.items()})
    try:
        for pane, picture in zip(
            panes, before_and_after(dataset, kind, number, describer_of(trial, kind)), strict=True
        ):
            with pane:
                charts.show(charts.heatmap(picture), f"preview {picture.name}")
    except SigSiftError as error:
        show_error(error)
    return values
