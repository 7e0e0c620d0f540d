"""Users' text stays text: Streamlit reads Markdown almost everywhere, and Plotly reads HTML."""

import html
import re

import streamlit as st


def literal(text: object) -> str:
    """Markdown that shows exactly this text, line breaks included."""
    # The zero-width joiner keeps Streamlit from making links, icons, emoji and arrows of the plain text.
    unlinked = re.sub(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=@)|(?<=[-<>~])(?=[->=])", "\u2060", str(text))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", unlinked).replace("\n", "  \n")


def plotly_text(text: object) -> str:
    return html.escape(str(text), quote=False)


def show_error(error: object) -> None:
    st.error(literal(error), icon=":material/error:")
