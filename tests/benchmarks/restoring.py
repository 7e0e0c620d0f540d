"""Scores several restoration methods on the same images."""

import time

import pandas as pd

from sigsift.restore.restoration import observed
from sigsift.restore.scores import baselines, scores


def scored(sky, dirty, psf, methods, facts=()):
    """A row for each baseline and method. Seconds are of CPU, and leave out laying out the beam."""
    rows = [{"method": name, **scores(image, sky)} for name, image in baselines(dirty, sky).items()]
    observation = observed(dirty, psf)
    for method in methods:
        started = time.process_time()
        estimate = observation.restore(method).sky
        rows.append(
            {"method": method.title, "seconds": time.process_time() - started, **scores(estimate, sky)}
        )
    return [row | dict(facts) for row in rows]


def table(rows):
    """Counts are summed, and the rest averaged."""
    how = dict.fromkeys(["psnr", "ssim", "ms_ssim", "flux_error", "seconds"], "mean")
    how |= dict.fromkeys(["sources", "recovered", "invented"], "sum")
    return pd.DataFrame(rows).groupby("method", sort=False).agg(how).round(3)
