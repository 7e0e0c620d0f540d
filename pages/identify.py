"""From a few names to every item: review, accept, measure, and train models."""

from pages.widgets import component, session
from pages.widgets.accepting import accepting_panel
from pages.widgets.accuracy import accuracy_panel
from pages.widgets.models import models_panel
from pages.widgets.tabs import lazy_tabs

dataset = session.require_dataset("Identify spreads a few labels to every item, and trains models.")
panels = {
    "Review": lambda: component.mount("review", dataset.stored),
    "Accept": lambda: accepting_panel(dataset),
    "Accuracy": lambda: accuracy_panel(dataset),
    "Models": lambda: models_panel(dataset),
}
# Only the open tab runs, so it shows the labels as they now are, and only it hears the keyboard.
lazy_tabs(panels, "identify tab")
