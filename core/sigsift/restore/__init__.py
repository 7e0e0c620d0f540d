"""A dirty image and its beam to the sky. Only the networks import torch, and only when they are used."""

from sigsift.methods import Registry
from sigsift.restore.base import Restorer

RESTORERS: Registry[type[Restorer]] = Registry(
    "restoration method",
    __name__,
    {
        "sparse": "sparse:SparseFit",
        "hogbom": "clean:Hogbom",
        "multiscale": "clean:MultiScale",
        "sacgan": "network:Sacgan",
        "cyclegan": "network:CycleGan",
        "pix2pix": "network:Pix2Pix",
    },
)
DEFAULT = "sparse"
