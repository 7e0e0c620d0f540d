"""Map, clusters, members and names on one screen."""

from pages.widgets import component, session

component.mount("explore", session.require_dataset(analysed=False).stored)
