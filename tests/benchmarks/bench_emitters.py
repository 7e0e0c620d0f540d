"""Items rightly named by naming at most 15 clusters, with no labels, beside plain spectrogram features.

python -m tests.benchmarks.bench_emitters [--tables N] [--per-class N] [--snr-db X] [--seed N]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from sigsift.clusters import CLUSTERERS
from sigsift.clusters.base import Space
from sigsift.clusters.scores import naming_accuracy
from sigsift.features.emitter import EmitterDescriptors
from sigsift.features.reduce import principal_components
from sigsift.progress import Context
from sigsift.readers import opened
from sigsift.readers.samples import scaled
from sigsift.signals import IQ
from sigsift.simulate.emitters import EMITTERS, pulses, write_emitters
from sigsift.views.iq import IQViewer
from sigsift.views.resample import resize
from sigsift.views.spectra import frame_power, frames_of
from tests.benchmarks.emitter_tables import STYLES, random_table
from tests.conftest import REAL_DATA


def descriptors(signals):
    method = EmitterDescriptors()
    return method.combine(np.stack([method.describe(signal) for signal in signals]), Context()).vectors


def spectrograms(signals):
    """The alternative: STFT magnitudes above a soft threshold."""
    rows = []
    for signal in signals:
        power = frame_power(frames_of(signal.samples, 64, 256)[0])
        row = resize(np.sqrt(np.maximum(power - 3 * np.median(power), 0)), (16, 64)).ravel()
        rows.append(row / (np.linalg.norm(row) or 1))
    return principal_components(np.stack(rows), 32)


def accuracies(signals, truth, planted):
    """For each kind of feature. A false alarm has no class, and it and a missed pulse count as wrong."""
    truth = np.asarray(truth)
    real = truth != ""
    for features in (descriptors, spectrograms):
        labels = CLUSTERERS["auto"]().cluster(Space.of(features(signals)), Context()).labels
        yield naming_accuracy(truth[real], labels[real]) * real.sum() / (planted + np.sum(~real))


def as_stack(table, args, seed):
    rng = np.random.default_rng(seed)
    stack, classes = pulses(args.per_class, args.snr_db, rng, table, rng.uniform(0.002, 0.01))
    return list(accuracies([IQ(row) for row in stack], classes.astype(str), len(stack)))


def as_recording(table, args, seed):
    with tempfile.TemporaryDirectory() as folder:
        planted = write_emitters(Path(folder), Context(seed), 9 * args.per_class, args.snr_db, table)
        with opened(Path(folder, planted[0].file)) as recording:
            items, signals = zip(*IQViewer().cut(recording), strict=True)
    held = [[t.label for t in planted if item.span.start <= t.position < item.span.stop] for item in items]
    return list(accuracies(signals, [labels[0] if labels else "" for labels in held], len(planted)))


def row(name, results):
    columns = np.array(results).T
    cells = [f"{c.mean():.3f}" + (f" (worst {c.min():.3f})" if len(c) > 1 else "") for c in columns]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=5, help="random tables of each style")
    parser.add_argument("--per-class", type=int, default=100)
    parser.add_argument("--snr-db", type=float, default=0)
    parser.add_argument("--seed", type=int, default=3000)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    sets = {"The demo's emitters": [EMITTERS]}
    sets |= {f"Random tables, {s}": [random_table(s, rng) for _ in range(args.tables)] for s in STYLES}
    print("| Data | Emitter descriptors | Spectrogram features |\n|---|---|---|")
    for name, tables in sets.items():
        for form, score in (("stack", as_stack), ("recording", as_recording)):
            if tables:
                row(f"{name}: {form}", [score(table, args, args.seed + i) for i, table in enumerate(tables)])
    if (path := REAL_DATA / "labelled/ism_devices_iq/ism_devices_iq.npz").exists():
        with np.load(path) as real:
            signals = [IQ(row) for row in scaled(real["iq"]).view(np.complex64)[..., 0]]
            row("Real ISM devices", [list(accuracies(signals, real["labels"], len(signals)))])


if __name__ == "__main__":
    main()
