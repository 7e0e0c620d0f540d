"""A small, quick dataset: pictures of stripes and of a blob."""

import numpy as np
from PIL import Image

QUICK = {"features": "texture", "map": "pca"}
"""Choices for `Workspace.run` that need no network and little time."""


def write_pictures(folder, count=12, seed=0):
    """`count` of each sort, in a folder named after it. Returns `folder`."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:32, :32]
    shapes = {"stripes": y % 8 < 2, "blob": np.hypot(y - 16, x - 16) < 6}
    for name, shape in shapes.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for index in range(count):
            pixels = (60 + 150 * shape + rng.normal(0, 8, shape.shape)).clip(0, 255)
            Image.fromarray(pixels.astype(np.uint8)).save(folder / name / f"{name}-{seed}-{index:03}.png")
    return folder


def labels_by_file(dataset):
    return dataset.frame().dropna(subset="label").set_index("file")["label"].to_dict()
