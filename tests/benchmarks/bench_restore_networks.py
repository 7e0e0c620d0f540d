"""SACGAN, CycleGAN and pix2pix at the laptop's size and an equal budget, against the untrained methods.

    python -m tests.benchmarks.bench_restore_networks [CPU_MINUTES_EACH [WORKSPACE]]

Networks that the workspace already has are not trained again.
"""

import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace
from typing import get_args

import torch

from sigsift.features import training
from sigsift.pipeline.restoring_networks import network_folder, train_network, trained
from sigsift.pipeline.restoring_sets import Survey
from sigsift.progress import Progress
from sigsift.restore import RESTORERS
from sigsift.restore.designs import Architecture, Design
from sigsift.simulate.interferometer import Observing
from tests.benchmarks.restoring import scored, table


def main(root, minutes):
    torch.set_num_threads(1)
    training.time = SimpleNamespace(perf_counter=time.process_time)  # so that other programs take no share
    survey, methods = Survey(Observing()), [RESTORERS[name]() for name in ("sparse", "multiscale", "hogbom")]
    for name in get_args(Architecture):
        if not trained(root, name):
            train_network(root, Design(name, minutes=minutes), survey, Progress())
        record = trained(root, name)
        print(
            f"{record['seconds']:.0f} CPU seconds, {len(record['curve'])} epochs.",
            record["summary"],
            flush=True,
        )
        methods.append(RESTORERS[name](str(network_folder(root, name))))
    test = survey.pairs(64, 0)[1]
    print(table([row for p in test for row in scored(p.sky, p.dirty, p.array.beam, methods)]).to_string())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[2] if sys.argv[2:] else folder), float(sys.argv[1]) if sys.argv[1:] else 4)
