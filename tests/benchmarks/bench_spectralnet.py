"""SpectralNet against the `spectralnet` package, each with its defaults and told the number of clusters.

    pip install --no-deps --target ../rival spectralnet annoy munkres && rm -r ../rival/tests
    PYTHONPATH=../rival python -m tests.benchmarks.bench_spectralnet [--sizes 2000 20000] [--sets blobs]

Times cover the graph, training and labelling. The package also needs matplotlib.
"""

import argparse
import contextlib
import importlib.util
import io
import tempfile
import time

import torch
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

from sigsift.clusters.spectralnet_estimator import SpectralNetClustering

SETS = {
    "moons": lambda n: datasets.make_moons(n, noise=0.06, random_state=200),
    "rings": lambda n: datasets.make_circles(n, noise=0.04, factor=0.5, random_state=200),
    "blobs": lambda n: datasets.make_blobs(n, 32, centers=7, cluster_std=4, random_state=200),
}


def ours(points, k):
    return SpectralNetClustering(k).fit_predict(points)


def theirs(points, k):
    from spectralnet import SpectralNet

    torch.manual_seed(0)
    model, points = SpectralNet(k, spectral_hiddens=[1024, 1024, 512, k]), torch.tensor(points).float()
    with contextlib.ExitStack() as stack:  # It prints, and may write weights where it runs.
        stack.enter_context(contextlib.chdir(stack.enter_context(tempfile.TemporaryDirectory())))
        stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        stack.enter_context(contextlib.redirect_stderr(io.StringIO()))
        model.fit(points)
        return model.predict(points)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[2000, 20_000])
    parser.add_argument("--sets", nargs="*", choices=SETS, default=["moons"])
    options, methods = parser.parse_args(), {"SigSift": ours}
    if importlib.util.find_spec("spectralnet"):
        methods["spectralnet"] = theirs
        importlib.import_module("spectralnet")
    else:
        print("The spectralnet package is not installed, so only SigSift runs.")
    ours(SETS["moons"](300)[0], 2)  # Loads what torch loads on first use, for both.
    print("| Set | Items | Method | ARI | Seconds | CPU seconds |\n|---|---|---|---|---|---|")
    for name in options.sets:
        for size in options.sizes:
            points, truth = SETS[name](size)
            for title, method in methods.items():
                wall, cpu = time.perf_counter(), time.process_time()
                score = adjusted_rand_score(truth, method(points, len(set(truth))))
                times = f"{time.perf_counter() - wall:.2f} | {time.process_time() - cpu:.2f}"
                print(f"| {name} | {size:,} | {title} | {score:.3f} | {times} |", flush=True)


if __name__ == "__main__":
    main()
