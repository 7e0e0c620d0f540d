"""Signals to pictures, profiles and measured quantities."""

from sigsift.methods import Registry
from sigsift.views.base import Viewer

VIEWERS: Registry[type[Viewer]] = Registry(
    "kind",
    __name__,
    {
        "fold": "fold:FoldViewer",
        "spectrogram": "spectrogram:SpectrogramViewer",
        "iq": "iq:IQViewer",
        "image": "image:ImageViewer",
        "table": "base:Viewer",
    },
)
