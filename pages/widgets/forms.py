"""Widgets derived from a method's declared parameters."""

from collections.abc import Collection, Mapping
from typing import Any

import streamlit as st

from sigsift.methods import Setting, settings_of
from sigsift.pipeline.contrast import titled

_AUTOMATIC = "automatic"


def summary(method: type) -> str:
    """The first line of what a method says of itself."""
    return (method.__doc__ or "").strip().partition("\n")[0]


def setting_input(setting: Setting, value: Any, key: str) -> Any:
    title, unit = titled(setting.name)
    label, help = f"{title} ({unit})" if unit else title, setting.param.help
    if setting.type is bool and not setting.optional:
        return st.checkbox(label, value, key, help)
    if choices := [True, False] if setting.type is bool else list(setting.choices):
        options = [None] * setting.optional + choices
        return st.selectbox(
            label, options, options.index(value), lambda c: _AUTOMATIC if c is None else str(c), key, help
        )
    if setting.type is str:
        empty = _AUTOMATIC if setting.optional else None
        return setting.parse(st.text_input(label, value or "", key=key, help=help, placeholder=empty))
    low, high = (
        None if limit is None else setting.type(limit) for limit in (setting.param.low, setting.param.high)
    )
    return st.number_input(
        label,
        low,
        high,
        None if setting.optional else setting.type(value),
        step=1 if setting.type is int else None,
        format="%d" if setting.type is int else "%g",
        key=_seeded(key, value, setting),
        help=help,
        placeholder=_AUTOMATIC,
    )


def _seeded(key: str, value: Any, setting: Setting) -> str:
    """A number input can be cleared only if it starts empty, so an optional one is filled by its state."""
    if setting.optional and value is not None:
        st.session_state.setdefault(key, setting.type(value))
    return key


def settings_form(
    method: type, values: Mapping[str, Any], key: str, columns: int = 2, skip: Collection[str] = ()
) -> dict[str, Any]:
    """A widget for each parameter, starting from `values`. Returns those that differ from the defaults."""
    settings = [setting for name, setting in settings_of(method).items() if name not in skip]
    chosen = {}
    for at in range(0, len(settings), columns):
        for column, setting in zip(
            st.columns(columns, vertical_alignment="bottom"), settings[at : at + columns], strict=False
        ):
            with column:
                start = values.get(setting.name, setting.default)
                chosen[setting.name] = setting_input(setting, start, f"{key}.{setting.name}")
    return {name: value for name, value in chosen.items() if value != settings_of(method)[name].default}
