"""Map, clusters, members and names on one screen."""

from pages.widgets import component, session

dataset = session.require_dataset("Explore shows your signals as a map of clusters to name.", analysed=False)
component.mount("explore", dataset.stored)
