"""What an astronomer would write instead: `python -m tests.benchmarks.plain_script FOLDER OUT.csv`."""

import sys
from pathlib import Path

import numpy as np
import torch
from astropy.io import fits
from sklearn.cluster import HDBSCAN
from transformers import ResNetModel
from umap import UMAP


def picture(path):
    """Phase-time above phase-frequency."""
    with fits.open(path) as archive:
        rows = archive["SUBINT"].data
        cube = rows["DATA"][:, 0] * rows["DAT_SCL"][..., None] + rows["DAT_OFFS"][..., None]
        cube = (cube - cube.mean(axis=2, keepdims=True)) * rows["DAT_WTS"][..., None]
    planes = [(plane - plane.mean()) / (plane.std() or 1) for plane in (cube.mean(axis=1), cube.mean(axis=0))]
    return np.vstack(planes).astype(np.float32)


paths = sorted(Path(sys.argv[1]).iterdir())
pictures = torch.tensor(np.stack([picture(path) for path in paths]))[:, None]
network = ResNetModel.from_pretrained("microsoft/resnet-18").eval()
with torch.inference_mode():
    vectors = torch.cat(
        [network(batch.expand(-1, 3, -1, -1)).pooler_output.flatten(1) for batch in pictures.split(64)]
    )
clusters = HDBSCAN(min_cluster_size=20, copy=True).fit_predict(UMAP().fit_transform(vectors.numpy()))
Path(sys.argv[2]).write_text("cluster\n" + "\n".join(map(str, clusters)))
