"""Remedies by label beside clfd and `paz -r`, on one simulated survey of PSRFITS files.

    python -m tests.benchmarks.bench_remedies [OBSERVATIONS]

It needs clfd importable and PSRCHIVE's paz on the PATH. Each label is the simulator's, and gets the remedy
that SigSift suggests.

A profile's error is an rms over its bins, in units of the noise in the profile of its twin: the same
observation with the same noise and no interference. `error` is its difference from the twin's profile.
`shape error` forgives a change in the pulse's height, which zapping a scintillating pulsar brings.
`with noise` is the same against the planted pulse itself, so it cannot fall much below 1.
"""

import importlib.util
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from sigsift.masks.choices import REMEDIES
from sigsift.masks.effects import Effect, effects, suggest
from sigsift.masks.remedies import Diagnosis, Mask
from sigsift.simulate.psrfits_writer import write_psrfits
from sigsift.simulate.survey import observe, survey_labels
from sigsift.views.fold_arrays import collapse
from tests.psrchive import psrchive, read_fold

SEED = 901


def without(pulse, profile):
    return profile - pulse * (profile @ pulse) / (pulse @ pulse)


def errors(fold, twin, pulse):
    profile, ideal, pulse = (values - values.mean() for values in (collapse(fold).profile, twin, pulse))
    left = {
        "error": profile - ideal,
        "shape error": without(pulse, profile - ideal),
        "with noise": without(pulse, profile),
    }
    return {name: values.std() / without(pulse, ideal).std() for name, values in left.items()}


def losses(mask, made):
    """As shares of the observation. All that a notch takes counts as clean."""
    live, clean = made.fold.weights > 0, ~made.rfi.any(axis=2)
    needless = Mask(mask.zapped & clean, mask.notch)
    return {"data lost %": 100 * mask.lost(live), "clean data lost %": 100 * needless.lost(live)}


def simulate(number, label):
    """An observation, and the profile of its twin."""
    made, twin = (observe(np.random.default_rng([SEED, number, 1]), kind) for kind in (label, "clean"))
    assert label == "fault" or np.array_equal(made.fold.cube[made.rfi == 0], twin.fold.cube[made.rfi == 0])
    return made, collapse(replace(made.fold, cube=twin.fold.cube)).profile


class WithPtp(np.ndarray):
    """clfd 1.0 calls a method that NumPy 2 has only as a function."""

    def ptp(self, axis):
        return np.ptp(np.asarray(self), axis)


def clfd_masks(folds, paths):
    """With its defaults, and told of the channels that are zapped already, as its --zapfile does."""
    from clfd import profile_mask

    for fold in folds:
        dead = np.flatnonzero(~fold.weights.any(axis=0)).tolist()
        yield Mask(
            np.asarray(profile_mask(fold.cube.view(WithPtp), zap_channels=dead).mask) & (fold.weights > 0)
        )


def paz_masks(folds, paths):
    psrchive("paz", "-r", "-e", "paz", *paths)
    for fold, path in zip(folds, paths, strict=True):
        yield Mask((read_fold(path.with_suffix(".paz")).weights == 0) & (fold.weights > 0))


def by_label(diagnoses, labels):
    table, chosen = np.array([effects(each) for each in diagnoses]), {}
    for label in np.unique(labels):
        own = table[np.array(labels) == label]
        chosen[str(label)] = suggest({name: Effect(*own[:, at].T) for at, name in enumerate(REMEDIES)})
    print("Remedies:", chosen, end="\n\n")
    return [each.mask(chosen[label]) for each, label in zip(diagnoses, labels, strict=True)]


def main(count=150):
    labels = survey_labels(count, SEED)
    survey, twins = zip(*map(simulate, range(count), labels), strict=True)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.ar") for number in range(count)]
        for path, made in zip(paths, survey, strict=True):
            write_psrfits(path, made.fold, made.facts)
        folds = [read_fold(path) for path in paths]
        diagnoses = [Diagnosis(fold) for fold in folds]
        masks = {
            "nothing": [each.mask("keep") for each in diagnoses],
            "automatic mask": [each.mask("automatic") for each in diagnoses],
            "remedies by label": by_label(diagnoses, labels),
        }
        rivals = {
            "clfd": (importlib.util.find_spec("clfd"), clfd_masks),
            "paz -r": (shutil.which("paz"), paz_masks),
        }
        for name, (present, run) in rivals.items():
            if present:
                masks[name] = list(run(folds, paths))
            else:
                print(f"{name} is not installed, and is left out.")
    rows = pd.DataFrame(
        {"method": name, "label": made.label}
        | losses(mask, made)
        | errors(mask.apply(fold), twin, made.profile)
        for name, each in masks.items()
        for mask, fold, made, twin in zip(each, folds, survey, twins, strict=True)
    )
    by_method = rows.drop(columns="label").groupby("method", sort=False)
    tables = {"Means": by_method.mean(), "Medians": by_method.median()}
    for value in ("error", "data lost %"):
        tables[f"Mean {value} by label"] = rows.pivot_table(value, "method", "label", sort=False)
    for title, table in tables.items():
        print(title, table.round(2).to_string(), "", sep="\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
