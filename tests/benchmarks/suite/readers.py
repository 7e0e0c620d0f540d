"""Every value of a file as floating point, in blocks. Only SigSift has to find out the format."""

from functools import partial

import h5py
import numpy as np
import pandas as pd
from astropy.io import fits
from PIL import Image
from scipy.io import wavfile

from sigsift.readers import opened
from sigsift.readers.spectra import MAX_SIDE
from sigsift.signals import Span
from tests.benchmarks.suite import files
from tests.benchmarks.suite.harness import Case, main

IQ_BLOCK = 1 << 20
VALUES = {
    "fold": lambda fold: fold.planes[0] if fold.cube is None else fold.cube,
    "spectrogram": lambda signal: signal.power,
    "iq": lambda signal: signal.samples.view(np.float32),
    "image": lambda image: image.pixels,
    "table": lambda table: table.frame.to_numpy(),
}


def ours(path):
    with opened(path) as recording:
        spans = [item.span for item in recording.items] or [Span()]
        if recording.segments:
            step, length = IQ_BLOCK if recording.kind == "iq" else MAX_SIDE, recording.shape[-1]
            spans = [Span(at, min(at + step, length)) for at in range(0, length, step)]
        yield from (VALUES[recording.kind](recording.read(span)) for span in spans)


def mean_of(read, given):
    sums = [(float(block.sum()), block.size) for path in given.paths for block in read(path)]
    return np.divide(*np.sum(sums, axis=0))


def blocks(array, step=MAX_SIDE):
    return (np.asarray(array[at : at + step], np.float32) for at in range(0, len(array), step))


def scaled(integers):
    return (block / 32768 for block in blocks(integers, IQ_BLOCK))


def astropy_fold(path):
    rows = fits.getdata(path, "SUBINT")
    yield rows["DATA"][:, 0] * rows["DAT_SCL"][..., None] + rows["DAT_OFFS"][..., None]


def astropy_image(path):
    return blocks(fits.getdata(path))


def your(path):
    from your import Your

    file = Your(str(path))
    for at in range(0, length := file.your_header.nspectra, MAX_SIDE):
        yield file.get_data(at, min(MAX_SIDE, length - at)).astype(np.float32)


def sigmf(path):
    from sigmf import fromfile

    file = fromfile(path, skip_checksum=True)
    for at in range(0, file.sample_count, IQ_BLOCK):
        yield file.read_samples(at, min(IQ_BLOCK, file.sample_count - at)).view(np.float32)


def hdf5(name, convert=blocks):
    def read(path):
        with h5py.File(path) as file:
            yield from convert(file[name])

    return read


def pandas(read, skip=0, **options):
    return lambda path: [read(path, **options).iloc[:, skip:].to_numpy()]


def case(count, unit, make, **rivals):
    return Case(
        count,
        unit,
        make,
        partial(mean_of, ours),
        lambda given, mean: "mean right" if abs(mean / given.mean - 1) < 1e-4 else "mean WRONG",
        {name: partial(mean_of, read) for name, read in rivals.items()},
        lambda given: ["inspect", given.paths[0], "--json"],
    )


ARCHIVES, SPECTRA, SAMPLES = "archives of 32 x 64 x 128", "spectra of 512 channels", "16-bit samples"
IMAGES, ROWS = "images of 256 x 256", "rows of 10 columns"
CASES = {
    "psrfits": case(100, ARCHIVES, files.psrfits, astropy=astropy_fold),
    "timer": case(10, ARCHIVES, files.timer),
    "pfd": case(100, ARCHIVES, files.pfd),
    "phcx": case(500, "candidates", files.phcx),
    "psrfits-search": case(
        204_800, SPECTRA, files.search, astropy=lambda path: blocks(fits.getdata(path, "SUBINT")["DATA"], 1)
    ),
    "filterbank": case(200_000, SPECTRA, files.filterbank, your=your),
    "bl-hdf5": case(100_000, SPECTRA, files.bl_hdf5, h5py=hdf5("data")),
    "e-callisto": case(100, "files of 200 x 3,584", files.callisto, astropy=astropy_image),
    "srs": case(20_000, "sweeps", files.srs),
    "rtl-power": case(
        5000, SPECTRA, files.rtl_power, pandas=pandas(pd.read_csv, 6, header=None, skipinitialspace=True)
    ),
    "fits": case(300, IMAGES, files.fits_images, astropy=astropy_image),
    "picture": case(
        300, IMAGES, files.pictures, Pillow=lambda path: [np.array(Image.open(path), np.float32)]
    ),
    "numpy": case(10_000, "images of 64 x 64", files.stack, NumPy=lambda path: blocks(np.load(path, "r"), 1)),
    "iq-hdf5": case(10_000, "bursts of 1,024", files.iq_hdf5, h5py=hdf5("X")),
    "sigmf": case(30_000_000, SAMPLES, files.sigmf, sigmf=sigmf),
    "wav": case(30_000_000, SAMPLES, files.wav, SciPy=lambda path: scaled(wavfile.read(path, mmap=True)[1])),
    "raw-iq": case(30_000_000, SAMPLES, files.raw_iq, NumPy=lambda path: scaled(np.memmap(path, "<i2", "r"))),
    "csv": case(300_000, ROWS, files.csv, pyarrow=pandas(pd.read_csv, engine="pyarrow")),
    "parquet": case(1_000_000, ROWS, files.parquet, pandas=pandas(pd.read_parquet)),
    "xlsx": case(10_000, ROWS, files.xlsx, pandas=pandas(pd.read_excel)),
    "hdf5-table": case(
        1_000_000, ROWS, files.hdf5_table, h5py=hdf5("rows", lambda rows: [pd.DataFrame(rows[:]).to_numpy()])
    ),
}

if __name__ == "__main__":
    main("Readers", CASES)
