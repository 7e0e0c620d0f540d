"""Labels as SigMF annotations: in a copy of a recording's metadata, or in new metadata."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from sigsift.exports import sigmf_fields as sigmf
from sigsift.exports.names import distinct_names, file_name, stem_of
from sigsift.exports.selection import Selection
from sigsift.exports.sigmf_fields import Fields
from sigsift.methods import build
from sigsift.pipeline.rereading import recordings_of
from sigsift.progress import Progress
from sigsift.readers import raw_iq
from sigsift.readers.options import ReadOptions
from sigsift.readers.samples import Datatype, Tuning
from sigsift.readers.sigmf import DATA, recordings_in
from sigsift.readers.sigmf_archive import Member
from sigsift.readers.sigmf_meta import Dataset, dataset
from sigsift.readers.source import plain
from sigsift.signals import Item, Recording, Span
from sigsift.store.items import as_span
from sigsift.store.sources import SourceFile

Marks = dict[Span, Fields]
"""What is said of each item of one file."""
_BLOCK = 1 << 24


def write_annotations(selection: Selection, out: Path, progress: Progress) -> None:
    """A recording for each source. Its data is a link to the source where SigMF can describe that."""
    out.mkdir()
    said, spans = sigmf.said(selection), selection.dataset.items.spans[selection.numbers]
    names = distinct_names(stem_of(source) for source, _ in selection.by_source)
    for done, (source, rows, recording) in enumerate(recordings_of(selection.by_source, "iq")):
        progress.step("Annotating", done, len(names))
        marks, stem = {as_span(spans[row]): said[row] for row in rows}, out / names[done]
        if recording.format == "sigmf":
            _extend(source, recording, marks, stem)
        elif datatype := _raw_datatype(source):
            _describe(source, datatype, recording, marks, stem)
        else:
            _convert(source, recording, marks, stem, progress)


def _extend(source: SourceFile, recording: Recording, marks: Marks, stem: Path) -> None:
    """Copies of the metadata. An archive of several recordings becomes a folder of them."""
    given, first = Tuning.given(build(ReadOptions, source.details["read"])), 0
    with plain(source.path) as packed:
        pairs = list(recordings_in(packed, []))
        for name, (_, meta, data) in zip(distinct_names(pair[0] for pair in pairs), pairs, strict=True):
            one = dataset(meta, data, given, [])
            parts = range(first, first := first + one.file.channels)
            own = {span: fields for span, fields in marks.items() if span.part in parts}
            if not own:
                continue
            target = stem / name if len(pairs) > 1 else stem
            target.parent.mkdir(exist_ok=True)
            copy = _with_tuning(dict(meta), given)
            if named := meta["global"].get("core:dataset"):
                target = _apart(target, file_name(str(named)))
                copy["global"]["core:dataset"] = file_name(str(named))
            path = target.with_name(copy["global"].get("core:dataset") or f"{target.name}{DATA}")
            _provide(
                data, path, lasting=isinstance(data.path, Path) and data.path.parent == source.path.parent
            )
            sigmf.save_meta(copy, _merged(one, recording, own, parts), target)


def _with_tuning(meta: Fields, given: Tuning) -> Fields:
    """With the rate and frequency that the user gave, where the file states none."""
    rate = sigmf.stated({"core:sample_rate": given.sample_rate_hz})
    captures = meta.get("captures") or [{"core:sample_start": meta["global"].get("core:offset", 0)}]
    return meta | {
        "global": rate | meta["global"],
        "captures": [sigmf.capture(0, given) | c for c in captures],
    }


def _merged(one: Dataset, recording: Recording, marks: Marks, parts: range) -> Iterator[Fields]:
    """An item's own annotation gains what it lacks. If it would have to change, a new one goes before it."""
    theirs = [dict(fields) for fields in one.annotations]
    spans = (
        (item.span, fields) for fields in theirs for item in replace(one, annotations=[fields]).marked([])
    )
    existing = dict(reversed(list(spans))) if len(parts) == 1 else {}
    for span, ours in marks.items():
        old = existing.get(span._replace(part=0))
        if old is None or any(old.get(key, ours[key]) != ours[key] for key in {"core:label"} & set(ours)):
            tuning = sigmf.tuning_at(recording, span)
            place = sigmf.placed(span, span.start + one.origin, span.stop - span.start, tuning)
            place |= {key: old[key] for key in place if key in old} if old else {}
            yield place | ours | ({"sigsift:channel": span.part - parts.start} if len(parts) > 1 else {})
        else:
            note = (
                {"sigsift:note": ours["core:comment"]} if "core:comment" in ours.keys() & old.keys() else {}
            )
            old |= {key: value for key, value in ours.items() if key not in old or "sigsift:" in key} | note
    yield from theirs


def _raw_datatype(source: SourceFile) -> str | None:
    """SigMF's name for the samples of a headerless file, if it has one."""
    if source.format != "raw-iq" or source.path.suffix.lower() == ".gz":
        return None
    asked = source.details["read"].get("datatype")
    type_ = Datatype.parse(asked or raw_iq.DATATYPES.get(source.path.suffix.lower(), "cf32_le"))
    order = "" if type_.width == 1 else "_le" if type_.order == "<" else "_be"
    return None if type_.width == 3 else f"{'rc'[type_.is_complex]}{type_.number}{8 * type_.width}{order}"


def _describe(source: SourceFile, datatype: str, recording: Recording, marks: Marks, stem: Path) -> None:
    """New metadata that names the raw file, so that it also works when moved beside it."""
    tuning = sigmf.tuning_at(recording, Span(), recording.facts.get("date"))
    meta = sigmf.new_meta(datatype, tuning, [sigmf.capture(0, tuning)], source.name)
    name = file_name(source.path.name)
    stem = _apart(stem, name)
    meta["global"]["core:dataset"] = name
    _provide(Member(source.path, 0, source.path.stat().st_size), stem.with_name(name), lasting=True)
    annotations = (sigmf.placed(s, s.start, s.stop - s.start, tuning) | said for s, said in marks.items())
    sigmf.save_meta(meta, annotations, stem)


def _convert(source: SourceFile, recording: Recording, marks: Marks, stem: Path, progress: Progress) -> None:
    """A new recording of each channel. The frames of a stack become the captures of one."""
    channels = sorted({span.part for span in marks})
    for part in channels:
        target = stem if len(channels) == 1 else stem.with_name(f"{stem.name} channel {part}")
        own = {span: fields for span, fields in marks.items() if span.part == part}
        whole = [segment for segment in recording.segments if segment.span.part == part]
        pieces = whole or [Item(span) for span in own]
        datatype, edges = sigmf.save_samples(recording, [piece.span for piece in pieces], target, progress)
        tuning = sigmf.tuning_at(recording, pieces[0].span, pieces[0].facts.get("date"))
        bounds = [(s.start, s.stop) for s in own] if whole else pairwise(edges)
        annotations = (
            sigmf.placed(span, start, stop - start, tuning) | own[span]
            for span, (start, stop) in zip(own, bounds, strict=True)
        )
        captures = [sigmf.capture(start, tuning) for start in edges[:-1]]
        sigmf.save_meta(sigmf.new_meta(datatype, tuning, captures, source.name), annotations, target)


def _apart(stem: Path, data_name: str) -> Path:
    """The stem; or one in a folder of its own, if another recording's data has that name."""
    if not stem.with_name(data_name).exists():
        return stem
    stem.mkdir()
    return stem / stem.name


def _provide(data: Member, path: Path, lasting: bool) -> None:
    """A link to data that is a whole file and will stay there; otherwise a copy."""
    if lasting and data.size == Path(data.path).stat().st_size:
        with suppress(OSError):  # Windows, and disks such as memory sticks, refuse links
            path.symlink_to(Path(data.path).absolute())
            return
    with Path(data.path).open("rb") as packed, path.open("xb") as file:  # never through a link to a source
        packed.seek(data.offset)
        for start in range(0, data.size, _BLOCK):
            file.write(packed.read(min(_BLOCK, data.size - start)))
