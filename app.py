"""The Streamlit entry: `streamlit run app.py`."""

import contextlib
import threading
import webbrowser
from collections.abc import AsyncIterator
from pathlib import Path

import streamlit as st

from pages.widgets import session
from pages.widgets.text import show_error
from sigsift.errors import SigSiftError
from sigsift.web import server

ASSETS = Path(__file__).parent / "assets"
PAGES = {
    "Data": "folder_open",
    "Analyse": "tune",
    "Explore": "scatter_plot",
    "Identify": "label",
    "Restore": "auto_fix_high",
    "Export": "download",
}


def main() -> None:
    st.set_page_config("SigSift", str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"))
    st.html(ASSETS / "app.css")
    pages = [
        st.Page(f"pages/{title.lower()}.py", title=title, icon=f":material/{icon}:", default=title == "Data")
        for title, icon in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    try:
        session.dataset_picker()
        page.run()
    except SigSiftError as error:
        show_error(error)


@contextlib.asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    async with server.running():
        if not st.get_option("server.headless"):  # Streamlit opens no browser for an st.App
            url = f"http://127.0.0.1:{st.get_option('server.port')}"
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        yield


app = st.App(main, routes=server.ROUTES, middleware=server.MIDDLEWARE, lifespan=lifespan)
