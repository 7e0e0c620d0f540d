"""Files of every format that SigSift reads, with the mean of the values written to them."""

import functools
import shutil
import subprocess
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

import h5py
import numpy as np
import pandas as pd
from astropy.io import fits
from PIL import Image
from scipy.io import wavfile

from sigsift.simulate.psrfits_writer import write_psrfits
from sigsift.simulate.survey import observe
from tests.benchmarks.suite.harness import Missing
from tests.iq_files import write_sigmf
from tests.readers import test_callisto, test_pfd, test_psrfits_search, test_srs
from tests.readers.spectra_files import write_filterbank

CHANNELS, COLUMNS = 512, 10


class Files(NamedTuple):
    paths: list
    mean: float


def one(write):
    """`write(folder, count, rng)` gives a file's path and its values."""

    def make(order):
        path, values = write(order.folder, order.count, order.rng)
        return Files([path], values.mean(dtype=float))

    return make


def many(suffix):
    """`write(path, rng)` gives a file's values."""

    def make(write, order):
        paths = [order.folder / f"{number:06}{suffix}" for number in range(order.count)]
        return Files(paths, np.mean([write(path, order.rng).mean(dtype=float) for path in paths]))

    return lambda write: functools.partial(make, write)


def levels(rng, *shape):
    return rng.integers(1, 256, shape, np.uint8)


@many(".ar")
def psrfits(path, rng):
    seen = observe(rng, "clean", (32, 64, 128))
    write_psrfits(path, replace(seen.fold, weights=np.ones_like(seen.fold.weights)), seen.facts)
    return seen.fold.cube


def timer(order):
    if not shutil.which("psrconv"):
        raise Missing("PSRCHIVE's psrconv is not on the PATH")
    paths, mean = psrfits(order)
    subprocess.run(["psrconv", "-o", "Timer", *paths], check=True, capture_output=True)
    return Files(sorted(set(order.folder.iterdir()) - set(paths)), mean)


@many(".pfd")
def pfd(path, rng):
    test_pfd.write_pfd(path, cube := rng.random((32, 64, 128)))
    return cube


@many(".phcx")
def phcx(path, rng):
    plane = levels(rng, 32, 128)
    image = f'format="02X" min="0" max="255" nBins="128" nSub="32">{plane.tobytes().hex()}'
    planes = "".join(f"<{name} {image}</{name}>" for name in ("SubIntegrations", "SubBands"))
    path.write_text(f'<phcf><head/><Section name="FFT-pdmpd"><BestValues/>{planes}</Section></phcf>')
    return plane


@many(".fit")
def callisto(path, rng):
    test_callisto.write(path, image := levels(rng, 200, 3584), np.linspace(80, 20, 200))
    return image


@many(".fits")
def fits_images(path, rng):
    fits.writeto(path, image := rng.random((256, 256), np.float32))
    return image


@many(".png")
def pictures(path, rng):
    Image.fromarray(image := levels(rng, 256, 256) // 16 + 100).save(path)
    return image


@one
def filterbank(folder, count, rng):
    place = {"src_raj": 120000.0, "src_dej": 100000.0, "source_name": "simulated"}
    return write_filterbank(folder / "a.fil", data := levels(rng, count, CHANNELS), **place), data


@one
def search(folder, count, rng):
    data = levels(rng, max(count // 512, 1), 512, 1, CHANNELS)
    return test_psrfits_search.write(folder / "a.sf", data), data


def hdf5(path, **arrays):
    with h5py.File(path, "w") as file:
        file.update(arrays)
    return path


@one
def bl_hdf5(folder, count, rng):
    with h5py.File(hdf5(folder / "a.h5", data=(data := rng.random((count, 1, CHANNELS), "f"))), "a") as file:
        file.attrs["CLASS"] = "FILTERBANK"
        file["data"].attrs.update(fch1=8000.0, foff=-1e-3, tsamp=1.0)
    return folder / "a.h5", data


@one
def iq_hdf5(folder, count, rng):
    return hdf5(folder / "a.hdf5", X=(data := rng.random((count, 1024, 2), np.float32))), data


@one
def stack(folder, count, rng):
    np.save(folder / "a.npy", data := rng.random((count, 64, 64), np.float32))
    return folder / "a.npy", data


@one
def srs(folder, count, rng):
    return folder / "a.srs", test_srs.write(folder / "a.srs", range(0, 3 * count, 3))


@one
def rtl_power(folder, count, rng):
    data = rng.integers(-4000, -1000, (count, CHANNELS)) / 100
    with (folder / "a.csv").open("w") as file:
        for second, sweep in enumerate(data.tolist()):
            when = datetime(2025, 1, 1) + timedelta(seconds=second)
            print(
                f"{when:%Y-%m-%d, %H:%M:%S}", 100_000_000, 100_512_000, 1000, 64, *sweep, sep=", ", file=file
            )
    return folder / "a.csv", data


def iq(save):
    def write(folder, count, rng):
        pairs = rng.integers(0, 20_000, (count, 2), np.int16)
        return save(folder, pairs), pairs / np.float32(32768)

    return one(write)


sigmf = iq(lambda folder, pairs: write_sigmf(folder, pairs.tobytes(), "ci16_le", sample_rate=2e6))
wav = iq(lambda folder, pairs: wavfile.write(folder / "a.wav", 2_000_000, pairs) or folder / "a.wav")
raw_iq = iq(lambda folder, pairs: pairs.tofile(folder / "a.cs16") or folder / "a.cs16")


def table(name, save):
    def write(folder, count, rng):
        frame = pd.DataFrame(rng.random((count, COLUMNS)).round(6)).add_prefix("column_")
        save(frame, folder / name)
        return folder / name, frame.to_numpy()

    return one(write)


csv = table("a.csv", lambda frame, path: frame.to_csv(path, index=False))
parquet = table("a.parquet", pd.DataFrame.to_parquet)
xlsx = table("a.xlsx", lambda frame, path: frame.to_excel(path, index=False))
hdf5_table = table("a.h5", lambda frame, path: hdf5(path, rows=frame.to_records(index=False)))
