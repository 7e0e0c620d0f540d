"""The Python interface. The command line and the pages call it too."""

from sigsift.api.dataset import Dataset
from sigsift.api.inspection import inspect
from sigsift.api.restoring import restore_image
from sigsift.api.serving import serve
from sigsift.api.workspace import Workspace

__all__ = ["Dataset", "Workspace", "inspect", "restore_image", "serve"]
