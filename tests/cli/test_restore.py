import numpy as np
import pytest
from astropy.io import fits
from astropy.wcs import WCS
from click.testing import CliRunner

import sigsift
from sigsift.cli import main
from sigsift.restore.scores import psnr
from sigsift.simulate.interferometer import Observing
from sigsift.simulate.skies import draw_sky

ARRAY = Observing().array(64, 3)
SKY = draw_sky(np.random.default_rng(0), 64, "lobes").pixels
DIRTY = ARRAY.observe(SKY, np.random.default_rng(0))
COORDINATES = {"CTYPE1": "RA---SIN", "CTYPE2": "DEC--SIN", "CDELT1": -1e-4, "CDELT2": 1e-4, "CRVAL2": 45.0}
COORDINATES |= {"CRPIX1": 30, "CRPIX2": 33, "CTYPE3": "FREQ", "CRVAL3": 1e9, "CDELT3": 1e6, "CRPIX3": 1}
USUAL = "restore dirty.fits --psf psf.fits -o out.fits"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIGSIFT_WORKSPACE", str(tmp_path / "workspace"))
    write("dirty.fits", DIRTY[None, None], BUNIT="JY/BEAM", BMAJ=9.0)
    write("psf.fits", 0.01 * ARRAY.beam[None, None])


def write(name, pixels, **cards):
    fits.writeto(name, pixels, fits.Header(COORDINATES | cards), overwrite=True)


def run(line, code=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def test_the_output_keeps_coordinates_and_states_units_and_method():
    assert "peaks at 0.01" in run(USUAL)
    with fits.open("out.fits") as units:
        assert [(u.name, u.header["BUNIT"], u.shape) for u in units] == [
            (name, unit, (1, 1, 64, 64))
            for name, unit in (("PRIMARY", "Jy/pixel"), ("CONVOLVED", "Jy/beam"), ("RESIDUAL", "Jy/beam"))
        ]
        assert WCS(units[0].header).wcs.compare(WCS(fits.getheader("dirty.fits")).wcs)
        assert units[0].header["RSTMETH"] == "sparse" and "BMAJ" not in units[0].header
        assert psnr(units[0].data[0, 0], SKY) > psnr(0 * SKY, SKY) + 10
        assert units[2].data.std() < DIRTY.max() / 150


def test_the_restoring_beams_angle_runs_from_north_through_east():
    up, right = np.indices((64, 64)) - 32
    beam = np.exp(-((up - right) ** 2) / 36 - (up + right) ** 2 / 9)  # long towards up and left: north-east
    write("psf.fits", beam)
    write("dirty.fits", 2 * beam)
    run(USUAL)
    header = fits.getheader("out.fits", "CONVOLVED")
    assert [header[key] for key in ("BMAJ", "BMIN", "BPA")] == pytest.approx(
        [7.064e-4, 3.532e-4, 45], rel=0.01
    )


def test_a_cubes_plane_must_be_chosen_and_keeps_its_frequency():
    write("dirty.fits", np.stack([0 * DIRTY, DIRTY]))
    assert "--set plane=" in run(USUAL, 1)
    run(f"{USUAL} --set plane=1")
    assert WCS(fits.getheader("out.fits")).wcs_pix2world([[0, 0, 0]], 0)[0, 2] == 1.001e9
    assert fits.getdata("out.fits").any()


def test_a_compressed_image_in_an_extension_is_restored():
    unit = fits.CompImageHDU(DIRTY, fits.Header(COORDINATES), quantize_level=-1e-3)
    fits.HDUList([fits.PrimaryHDU(header=fits.Header({"OBJECT": "M1"})), unit]).writeto("packed.fits")
    sigsift.restore_image("packed.fits", "psf.fits", "out.fits")
    assert [fits.getval("out.fits", key) for key in ("OBJECT", "CRPIX1")] == ["M1", 30]


def test_a_beam_is_found_beside_the_image_or_asked_for(tmp_path):
    run("restore dirty.fits -o out.fits")
    (tmp_path / "psf.fits").unlink()
    assert "beam is missing" in run("restore dirty.fits -o out.fits", 1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("restore dirty.fits --psf coarse.fits -o out.fits", "0.36 x 0.36 arcsec"),
        ("restore psf.fits --psf dirty.fits -o out.fits", "swapped"),
        ("restore dirty.fits --psf dirty.fits -o out.fits", "its own beam"),
        ("restore dirty.fits --psf psf.fits -o psf.fits --overwrite", "one of the inputs"),
        ("restore dirty.fits --psf psf.fits -o coarse.fits", "--overwrite"),
        (f"{USUAL} --method magic", "Choose from: sparse"),
        (f"{USUAL} --set gain=0.2", "no setting 'gain'"),
        (f"{USUAL} --method sacgan", "restore-train sacgan"),
    ],
)
def test_a_mistake_is_explained_and_writes_nothing(line, message, tmp_path):
    write("coarse.fits", ARRAY.beam, CDELT1=-2e-4, CDELT2=2e-4)
    assert message in run(line, 1)
    assert not (tmp_path / "out.fits").exists()


def test_a_network_trained_on_the_users_skies_warns_of_another_array():
    write("model.fits", SKY[:40])
    assert "all-black" in run(f"restore-train pix2pix {'model.fits ' * 5} --set epochs=1")
    assert "other arrays" not in run(f"{USUAL} --method pix2pix")
    other = Observing().array(80, 9)
    other.write("other.fits", other.observe(np.pad(SKY, 8), np.random.default_rng(0)))
    said = run("restore other.fits -o out.fits --method pix2pix")
    assert "other arrays" in said and "not noise" in said


def test_a_set_simulated_with_the_users_antennas_can_be_restored(tmp_path):
    places = np.random.default_rng(0).normal(0, 500, (8, 2))
    np.savetxt("antennas.csv", places, "%.2f", ",", header="East,North", comments="")
    run("restore-simulate set --count 5 --size 48 --antennas antennas.csv")
    assert [len(list((tmp_path / "set" / part).iterdir())) for part in ("train", "test")] == [12, 3]
    path = "set/test/sky004_array1.fits"
    truth = fits.getdata(path, "TRUTH")
    assert psnr(sigsift.restore_image(path).sky, truth) > psnr(0 * truth, truth) + 5


def test_as_a_preparation_step_restoring_makes_one_sky_alike_through_any_array(tmp_path):
    rng, workspace = np.random.default_rng(1), sigsift.Workspace()
    (tmp_path / "set").mkdir()
    for shape in ("gaussian", "lobes"):
        sky = draw_sky(rng, 64, shape).pixels
        for array in (Observing().array(64, number) for number in (1, 2, 3)):
            array.write(f"set/{shape}{array.number}.fits", array.observe(sky, rng))
    write("set/without_beam.fits", DIRTY)
    said = run("run sky set --features texture --map pca --clusters kmeans --set k=2 --set steps=restore")
    assert "without_beam.fits: Its dirty beam is missing" in said
    clusters = workspace["sky"].frame().set_index("file")["cluster"].dropna()
    groups = [set(clusters[clusters.index.str.contains(shape)]) for shape in ("gaussian", "lobes")]
    assert sorted(map(list, groups)) == [[0], [1]]


def test_a_public_image_of_amplitudes_gives_its_brightest_source_and_a_caution(real_data):
    dirty, psf = (real_data / "images" / f"{name}_2017-10-15_203335_UTC.fits" for name in ("dirty", "beam"))
    assert "amplitudes" in run(f"restore {dirty} --psf {psf} -o out.fits")
    for unit in (0, "CONVOLVED"):
        place = np.unravel_index(fits.getdata("out.fits", unit).argmax(), (256, 256))
        assert place == pytest.approx((83, 172), abs=1)
