"""The two methods that describe pictures."""

import os
import socket
import subprocess
import sys

import numpy as np
import pytest

from sigsift.errors import SigSiftError
from sigsift.features.graph import neighbour_graph
from sigsift.features.pretrained import Pretrained
from sigsift.features.texture import TextureDescriptors
from sigsift.progress import Context


def saved_model(folder, family):
    """A tiny network with random weights."""
    import torch
    import transformers as tf

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    if family == "resnet":
        model = tf.ResNetForImageClassification(
            tf.ResNetConfig(embedding_size=8, hidden_sizes=[16], depths=[1])
        )
    elif family == "vit":
        model = tf.ViTForImageClassification(tf.ViTConfig(**sizes, intermediate_size=16))
    else:
        model = tf.Dinov2Model(tf.Dinov2Config(**sizes))
    model.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module", params=["texture", "resnet"])
def method(request, tmp_path_factory):
    if request.param == "texture":
        return TextureDescriptors()
    return Pretrained(saved_model(tmp_path_factory.mktemp("model"), request.param), 64)


def vectors_of(method, pictures):
    described = np.stack([method.describe(np.float32(picture)) for picture in pictures])
    return method.combine(method.embed(described, Context()), Context()).vectors


def test_like_structure_is_near_whatever_its_place_size_and_gain(method):
    rng, pictures = np.random.default_rng(0), []
    for index in range(30):
        picture = rng.normal(size=rng.integers(60, 90, 2))
        row, column = rng.integers(5, 50, 2)
        picture[[np.s_[row : row + 3], np.s_[:, column : column + 3], np.s_[:0]][index % 3]] += 10
        pictures.append(picture * 10.0 ** rng.integers(-6, 6))
    nearest = neighbour_graph(vectors_of(method, pictures), 3).indices
    assert np.mean(nearest % 3 == np.arange(30)[:, None] % 3) > 0.9


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("count", [1, 2, 5])
def test_few_blank_constant_and_tiny_pictures_work(method, count):
    holed = np.where(np.eye(300), np.nan, np.arange(300))
    pictures = [np.zeros((9, 9)), np.zeros((9, 9)), np.full((4, 4), np.nan), np.ones((1, 1)), holed]
    vectors = vectors_of(method, pictures[:count])
    assert (len(vectors), vectors.dtype) == (count, np.float32)
    assert np.isfinite(vectors).all()


@pytest.mark.parametrize("family", ["dinov2", "vit"])
def test_a_transformers_row_does_not_depend_on_its_batch(tmp_path, family):
    method = Pretrained(saved_model(tmp_path, family), 56)
    pictures = np.random.default_rng(0).integers(256, size=(3, 56, 56), dtype=np.uint8)
    rows = method.embed(pictures, Context())
    assert len(rows) == 3
    assert not np.array_equal(rows[0, -16:], rows[1, -16:])
    np.testing.assert_allclose(method.embed(pictures[1:2], Context())[0], rows[1], atol=0.03)


def test_a_folder_without_safetensors_or_a_missing_one_is_refused(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "pytorch_model.bin").write_bytes(b"")
    for model, message in ((tmp_path, "safetensors"), (tmp_path / "absent", "neither a folder")):
        with pytest.raises(SigSiftError, match=message):
            Pretrained(str(model)).embed(np.zeros((1, 32, 32), np.uint8), Context())


def test_without_a_network_the_weights_are_unavailable_before_torch_is_imported(tmp_path):
    script = """
import sys
from sigsift.features.base import Unavailable
from sigsift.features.pretrained import Context, Pretrained
try:
    Pretrained().embed(None, Context())
except Unavailable as why:
    print("torch" in sys.modules, why)
"""
    with socket.socket() as hub:  # Bound and never listening, so it refuses.
        hub.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{hub.getsockname()[1]}"
        settings = {
            "HF_ENDPOINT": endpoint,
            "HF_HOME": str(tmp_path),
            "HF_HUB_CACHE": str(tmp_path),
            "no_proxy": "*",
        }
        result = subprocess.run(
            [sys.executable, "-c", script],
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=60,
        )
    assert result.stdout.startswith("False facebook/dinov2-small could not be downloaded")
