"""A dirty image and its beam to the sky. Only the networks import torch, and only when they are used."""

from sigsift.methods import Registry
from sigsift.restore.base import Restorer

RESTORERS: Registry[type[Restorer]] = Registry(
    "restoration method",
    __name__,
    {
        "hogbom": "clean:Hogbom",
        "multiscale": "clean:MultiScale",
    },
)
DEFAULT = "multiscale"
