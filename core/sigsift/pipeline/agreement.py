"""How well a run's clusters agree with hidden truth."""

import numpy as np

from sigsift.clusters.scores import naming_accuracy
from sigsift.pipeline.metadata import truth
from sigsift.store.dataset import StoredDataset
from sigsift.store.runs import Run


def against_truth(dataset: StoredDataset, run: Run) -> tuple[float, float] | None:
    """The adjusted Rand index, and the share rightly named by naming 15 clusters. None without truth."""

    def score() -> tuple[float, float] | None:
        classes = truth(dataset).factorize()[0][run.numbers]
        if not np.any(known := classes >= 0):
            return None
        from sklearn.metrics import adjusted_rand_score

        pair = classes[known], run.stages["clusters"]["labels"][known]
        return adjusted_rand_score(*pair), naming_accuracy(*pair)

    return dataset.memo(f"against truth {run.id}", dataset.revision, score)
