"""The Streamlit entry: `streamlit run app.py`."""

import contextlib
import threading
import webbrowser
from collections.abc import AsyncIterator
from pathlib import Path

import streamlit as st

from pages.widgets import session
from pages.widgets.login import streamlit_login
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
    "Team": "group",
}
_FOR_LOOKING = ("Data", "Explore", "Export", "Team")
site = server.prepare(st.get_option("server.address"), streamlit_login)


def main() -> None:
    st.set_page_config("SigSift", str(ASSETS / "icon.svg"), layout="wide")
    if site.shared:
        st.set_option("client.showErrorDetails", "type")
    st.logo(str(ASSETS / "logo.svg"))
    st.html(ASSETS / "app.css")
    pages = [
        st.Page(f"pages/{title.lower()}.py", title=title, icon=f":material/{icon}:", default=title == "Data")
        for title, icon in PAGES.items()
        if title in _FOR_LOOKING or not session.read_only()
    ]
    page = st.navigation(pages, position="top")
    try:
        session.top_bar()
        page.run()
    except SigSiftError as error:
        show_error(error)


@contextlib.asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    async with server.running():
        url = site.url(st.get_option("server.port"), bool(st.get_option("server.sslCertFile")))
        print(server.welcome(site, url), flush=True)
        if not (site.shared or st.get_option("server.headless")):  # Streamlit opens none for an st.App
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        yield


app = st.App(main, routes=server.ROUTES, middleware=server.middleware(site), lifespan=lifespan)
