"""Whole processes, with their start-up, and every default."""

import shutil

import numpy as np
from astropy.io import fits
from sklearn.metrics import adjusted_rand_score

from sigsift import Workspace
from sigsift.simulate.interferometer import Observing
from sigsift.simulate.skies import SHAPES, draw_sky
from tests.benchmarks.suite import files, items
from tests.benchmarks.suite.exports import ROWS
from tests.benchmarks.suite.harness import Case, main, sigsift


def first_run(count, unit, make):
    def run(given):
        arguments = given.run()
        return sigsift(*arguments)._replace(output=arguments[-1])

    def score(given, measured):
        clusters = Workspace(measured.output)["set"].frame()["cluster"]
        return f"ARI {adjusted_rand_score(given.classes, clusters):.2f}"

    return Case(count, unit, make, run, score, least=10, warm_up=False)


def taught(order):
    """An analysed table in which one row in twenty is labelled, a file of all the labels, and a model."""
    given, workspace = items.digits(order), Workspace(order.fresh())
    dataset = workspace.run("set", order.folder, map="pca", clusters="kmeans")
    labels = dataset.frame()[["item"]].assign(label=given.names)
    labels[::20].to_csv(order.folder.parent / "labels.csv", index=False)
    dataset.import_labels(order.folder.parent / "labels.csv")
    labels.to_csv(order.folder.parent / "labels.csv", index=False)
    workspace.train("set", "model")
    return given, workspace.store.root


def later(arguments, column):
    """A command on a copy of that workspace. `column` is where its answer appears."""

    def run(taught):
        given, root = taught
        copy = shutil.copytree(root, given.order.fresh())
        return sigsift(*arguments, "-w", copy, cwd=given.order.folder.parent)._replace(output=copy)

    def score(taught, measured):
        return f"accuracy {(Workspace(measured.output)['set'].frame()[column] == taught[0].names).mean():.2f}"

    return Case(5000, "rows of 32", taught, run, score, least=200, warm_up=False)


def small_export(given):
    return sigsift("export", "set", given.out("csv"), "-w", given.root)


def observed(order):
    sky = draw_sky(order.rng, order.count, next(iter(SHAPES))).pixels
    array = Observing().array(order.count, int(order.rng.integers(2**31)))
    fits.writeto(order.folder / "dirty.fits", array.observe(sky, order.rng))
    fits.writeto(order.folder / "beam.fits", array.beam)
    return order, sky


def restore(observed):
    order, out = observed[0], observed[0].fresh("restored.fits")
    arguments = ["dirty.fits", "--psf", "beam.fits", "-o", out, "-w", order.fresh()]
    return sigsift("restore", *arguments, cwd=order.folder)._replace(output=out)


def likeness(observed, measured):
    restored = fits.getdata(measured.output).ravel()
    return f"correlation with the sky {np.corrcoef(observed[1].ravel(), restored)[0, 1]:.2f}"


CASES = {
    "--help": Case(0, "", lambda order: None, lambda _: sigsift("--help")),
    "inspect": Case(0, "archive", files.psrfits, lambda given: sigsift("inspect", *given.paths, "--json")),
    "export": Case(0, "rows to CSV", ROWS[1], small_export, least=2000),
    "run, folds": first_run(300, "archives", items.folds),
    "run, IQ": first_run(1000, "bursts", items.bursts),
    "run, spectrograms": first_run(100, "files", items.spectrograms),
    "run, table": first_run(5000, "rows of 32", items.digits),
    "label": later(["label", "set", "labels.csv"], "label"),
    "identify": later(["identify", "set"], "predicted"),
    "apply": later(["apply", "model", "set"], "predicted"),
    "restore": Case(0, "pixels a side", observed, restore, likeness, least=256, warm_up=False),
}

if __name__ == "__main__":
    main("Commands", CASES)
