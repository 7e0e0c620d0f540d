"""Who labelled what, where people disagree, and the history of it all."""

from pages.widgets import session
from pages.widgets.disagreements import disagreements_panel
from pages.widgets.people import history_panel, people_panel
from pages.widgets.tabs import lazy_tabs

dataset = session.require_dataset("Team shows who labelled what, and where people disagree.", analysed=False)
panels = {
    "People": lambda: people_panel(dataset),
    "Disagreements": lambda: disagreements_panel(dataset),
    "History": lambda: history_panel(dataset),
}
lazy_tabs(panels, "team tab")
