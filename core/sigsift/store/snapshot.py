"""A tally kept in a file, so that opening a long log replays only its end. It may be deleted at any time."""

import json
import zipfile
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from sigsift.store.files import replacing
from sigsift.store.labels import BLANK, Labels, Name
from sigsift.store.log import Log
from sigsift.store.names import Names
from sigsift.store.opinions import Opinions
from sigsift.store.tally import Tally

FILE = "labels-1.npz"
"""Raise the number whenever a tally's meaning or layout changes."""


def save(tally: Tally, folder: Path) -> None:
    labels, noted = tally.labels, defaultdict(list)
    for number, note in labels.notes.items():
        noted[note].append(number)
    facts = {
        "last": tally.last,
        "tops": tally.tops,
        "names": asdict(tally.names),
        "voices": list(tally.opinions.voices),
        "authors": labels.authors,
        "tags": list(labels.tags),
        "notes": noted,
        "edits": [(run, [edit.id for edit in edits]) for run, edits in labels.edits.items()],
    }
    arrays: dict[str, Any] = {
        "facts": np.frombuffer(json.dumps(facts).encode(), np.uint8),
        "statements": tally.opinions.statements,
        **{name: getattr(labels, name) for name in BLANK},
        **{f"voice{at}": said for at, said in enumerate(tally.opinions.voices.values())},
        **{f"tag{at}": members for at, members in enumerate(labels.tags.values())},
    }
    with replacing(folder / FILE) as partial:
        np.savez(partial, **arrays)


def load(log: Log, folder: Path) -> Tally:
    """An empty tally if the file is missing, fails its checksums, or is of another log."""
    try:
        with (folder / FILE).open("rb") as file, np.load(file) as archive:
            arrays = dict(archive)
        facts = json.loads(arrays["facts"].tobytes())
    except (OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile):
        return Tally(log)
    version, time = facts["last"]
    if log.last(version) != (version, time):
        return Tally(log)
    known = {text: Name(**name) for text, name in facts["names"]["known"].items()}
    names = Names(**facts["names"] | {"known": known})
    labels = Labels(
        **{name: arrays[name] for name in BLANK},
        version=version,
        names=names.listed(),
        authors=facts["authors"],
        tags={tag: arrays[f"tag{at}"] for at, tag in enumerate(facts["tags"])},
        notes={number: note for note, numbers in facts["notes"].items() for number in numbers},
        edits={run: [log.entry(id) for id in ids] for run, ids in facts["edits"]},
    )
    voices = {tuple(voice): arrays[f"voice{at}"] for at, voice in enumerate(facts["voices"])}
    opinions = Opinions(arrays["statements"], len(arrays["statements"]), voices)
    return Tally(log, labels, opinions, names, facts["tops"], time)
