"""Mounts one of the JavaScript modules in `assets/`, which then talks to the routes and not to Streamlit."""

from typing import Any
from urllib.parse import quote

import streamlit as st

from pages.widgets import session
from sigsift.store.dataset import StoredDataset
from sigsift.web.calls import PREFIX

_MOUNT = f"""
export default function ({{ parentElement, data }}) {{
  const loaded = import(`${{location.origin}}{PREFIX}/assets/mount.js`);
  const mounted = loaded.then((module) => module.mount(parentElement, data));
  return () => mounted.then((unmount) => unmount());
}}
"""


def mount(module: str, dataset: StoredDataset, **data: Any) -> None:
    """Calls `start(element, data, signal)` in `assets/<module>.js`, with `<module>.css` loaded.

    `data` gains `uid`, `author` and `readOnly`. `signal` is aborted when the page is left.
    """
    component = st.components.v2.component("sigsift", js=_MOUNT, isolate_styles=False)
    data |= {
        "module": module,
        "uid": dataset.uid,
        "author": session.author(),
        "readOnly": session.read_only(),
    }
    component(key=f"{module}-{dataset.uid}-{quote(data['author'])}", data=data)
