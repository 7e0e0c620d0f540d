"""Items to vectors. A module here imports torch and scikit-learn only where it uses them."""

from sigsift.features.base import Features
from sigsift.methods import Registry

FEATURES: Registry[type[Features]] = Registry(
    "feature method",
    __name__,
    {
        "rfi": "rfi:RfiDescriptors",
        "pretrained": "pretrained:Pretrained",
        "texture": "texture:TextureDescriptors",
        "emitter": "emitter:EmitterDescriptors",
        "columns": "columns:Columns",
        "autoencoder": "autoencoder:Autoencoder",
        "learned": "learned:Learned",
    },
)
