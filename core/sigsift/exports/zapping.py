"""Masks in the syntax of the programs that apply them: psrsh, clfd, PRESTO and AOFlagger."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from sigsift.errors import ReadError
from sigsift.exports.archives import Archive, each_archive
from sigsift.exports.selection import Selection
from sigsift.masks.bands import persistent_bands, stretches
from sigsift.masks.choices import AUTOMATIC, REMEDIES
from sigsift.masks.remedies import Diagnosis, condemned
from sigsift.progress import Progress, counted
from sigsift.signals import Recording

_ARCHIVES = ("psrfits", "timer")
_NO_ARCHIVE = "It is not an archive that PSRCHIVE opens, so no script or zap file can be applied to it."
_NO_BAND = "It gives no channel frequencies to list."
_PER_LINE = 12
_BIRD_WIDTH = 0.1
"""As a share of the folding frequency: about as well as one turn tells a tone's frequency."""
_STRATEGY = """\
-- Written by SigSift. Flags the bands that interference occupies persistently, and keeps existing flags.
aoflagger.require_min_version("3.0")

local bands_mhz = {{
{bands}}}

function execute(input)
  local everything = input:copy()
  everything:clear_mask()
  aoflagger.scale_invariant_rank_operator(everything, 1, 1) -- at this strength it flags every sample
  for _, band in ipairs(bands_mhz) do
    input:set_mask_for_channel_range(everything, band[1], band[2])
  end
end
"""


def psrsh_script(zapped: np.ndarray, live: np.ndarray, remedy: str) -> str:
    """Both are (subints, channels) in the file's order. Whole rows and columns get the shorter commands."""
    gone = zapped | ~live
    subints = gone.all(axis=1) & zapped.any(axis=1)
    channels = gone.all(axis=0) & zapped[~subints].any(axis=0)
    cells = np.argwhere(zapped & ~subints[:, None] & ~channels)
    commands = {
        "subint": _ranges(subints, "-"),
        "chan": _ranges(channels, "-"),
        "such": [f"{subint},{channel}" for subint, channel in cells.tolist()],
    }
    lines = [f"# Written by SigSift. {REMEDIES[remedy]}: {zapped.sum()} of {live.sum()} profiles are zapped."]
    for name, words in commands.items():
        lines += [
            f"zap {name} {' '.join(words[at : at + _PER_LINE])}" for at in range(0, len(words), _PER_LINE)
        ]
    return "\n".join(lines) + "\n"


def _ranges(chosen: np.ndarray, through: str) -> list[str]:
    return [f"{first}{through}{last}" if last > first else str(first) for first, last in stretches(chosen)]


def _save(path: Path, text: str) -> None:
    """With the line ends of the systems that these programs run on, wherever it is written."""
    path.write_text(text, encoding="utf-8", newline="\n")


def write_psrsh(selection: Selection, out: Path, progress: Progress) -> None:
    notched = 0
    for archive, script in each_archive(selection, _script, _ARCHIVES, _NO_ARCHIVE, progress):
        _save(archive.target(out, ".psh"), script)
        notched += archive.remedy == "notch"
    if notched:
        progress.note(
            f"psrsh cannot notch, so {counted(notched, 'script')} hold the automatic mask instead. "
            "Export cleaned archives to apply the notch."
        )


def _zapped(archive: Archive, diagnosis: Diagnosis) -> np.ndarray:
    """For a program that can only zap. The notch's own mask would leave the tones in."""
    return diagnosis.mask(AUTOMATIC if archive.remedy == "notch" else archive.remedy).zapped


def _script(archive: Archive, recording: Recording, diagnosis: Diagnosis) -> str:
    cells = np.stack([_zapped(archive, diagnosis), diagnosis.live])
    zapped, live = archive.in_file_order(cells, diagnosis.fold.descending)
    return psrsh_script(zapped, live, archive.remedy)


def _channels(archive: Archive, diagnosis: Diagnosis) -> np.ndarray:
    """The channels, ascending, that are zapped at least half of the time."""
    return condemned(_zapped(archive, diagnosis), diagnosis.live, 0.5)


def write_clfd(selection: Selection, out: Path, progress: Progress) -> None:
    out.mkdir()
    for archive, channels in each_archive(selection, _clfd_channels, _ARCHIVES, _NO_ARCHIVE, progress):
        if channels.all():
            progress.skipped(f"{archive.source.path}: Its remedy zaps every channel, which clfd refuses.")
        else:
            _save(archive.target(out, ".zap"), "".join(f"{n}\n" for n in np.flatnonzero(channels)))


def _clfd_channels(archive: Archive, recording: Recording, diagnosis: Diagnosis) -> np.ndarray:
    """clfd pays no heed to weights, so it is also told of the channels that were zapped already."""
    channels = _channels(archive, diagnosis) | ~diagnosis.live.any(axis=0)
    return archive.in_file_order(channels, diagnosis.fold.descending)


def write_presto(selection: Selection, out: Path, progress: Progress) -> None:
    out.mkdir()
    for archive, texts in each_archive(selection, _presto_lists, (*_ARCHIVES, "pfd"), _NO_BAND, progress):
        for suffix, text in texts.items():
            _save(archive.target(out, suffix), text)


def _presto_lists(archive: Archive, recording: Recording, diagnosis: Diagnosis) -> dict[str, str]:
    """PRESTO counts from the lowest frequency, and in the channels of the data that were folded."""
    channels = _channels(archive, diagnosis).repeat(_channels_per_band(recording, diagnosis))
    texts = {".zapchan": ",".join(_ranges(channels, ":")) + "\n"}
    if archive.remedy in (AUTOMATIC, "notch") and (period_s := diagnosis.fold.period_s) and diagnosis.tones:
        birds = [f"{hz:.6f} {_BIRD_WIDTH / period_s:.6f}\n" for hz in sorted(diagnosis.tones_hz)]
        texts[".birds"] = "".join(["# freq_Hz width_Hz\n", *birds])
    return texts


def _channels_per_band(recording: Recording, diagnosis: Diagnosis) -> int:
    """A .pfd holds sub-bands, each at the frequency of its top channel."""
    if recording.format != "pfd":
        return 1
    tops = diagnosis.fold.freq_mhz
    if tops is None or len(tops) < 2:
        raise ReadError("It has no sub-bands to tell its channels apart. Fold it with more (-nsub).")
    width = tops[1] - tops[0]
    return round(width / (width - tops[0] + recording.facts["freq_min_mhz"]))


def write_aoflagger(selection: Selection, out: Path, progress: Progress) -> None:
    """A band need only persist within one label. Discarded observations say nothing of bands."""
    by_label = defaultdict(list)
    for archive, spectrum in each_archive(selection, _spectrum, (*_ARCHIVES, "pfd"), _NO_BAND, progress):
        if archive.remedy != "discard":
            by_label[archive.label].append(spectrum)
    bands = persistent_bands(by_label.values())
    if not bands:
        progress.note("No band is zapped in half of any label's observations, so the strategy flags nothing.")
    _save(out, _STRATEGY.format(bands="".join(f"  {{ {low:.6f}, {high:.6f} }},\n" for low, high in bands)))


def _spectrum(archive: Archive, recording: Recording, diagnosis: Diagnosis) -> np.ndarray:
    """Each live channel's lower and upper edge in MHz, and 1 if it is zapped."""
    freq = diagnosis.fold.freq_mhz
    if freq is None or len(freq) < 2:
        raise ReadError(_NO_BAND)
    width = np.median(np.diff(freq))
    centres = freq - width * (1 - 1 / _channels_per_band(recording, diagnosis)) / 2
    rows = [centres - width / 2, centres + width / 2, _channels(archive, diagnosis)]
    return np.stack(rows)[:, diagnosis.live.any(axis=0)]
