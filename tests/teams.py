"""Datasets with nothing but a number of items, for whatever concerns only their labels."""

import numpy as np

from sigsift.store.items import SPAN
from sigsift.store.workspace import Store


def add_items(dataset, count):
    dataset.add_batch(dataset.folder / "items" / str(dataset.count()), np.zeros(count, SPAN))


def bare_dataset(root, count):
    dataset = Store(root).create("bare")
    add_items(dataset, count)
    return dataset


def texts(dataset):
    labels = dataset.ledger.labels
    return np.array(labels.texts(), object)[labels.label].tolist()
