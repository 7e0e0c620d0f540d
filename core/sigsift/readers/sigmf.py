"""SigMF: a metadata file beside its data, or an archive of such pairs."""

import gzip
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from sigsift.confinement import permitted
from sigsift.errors import ReadError
from sigsift.readers.limits import check_count
from sigsift.readers.options import ReadOptions
from sigsift.readers.samples import NO_RATE, Tuning
from sigsift.readers.sigmf_archive import Member, Scratch, is_archive, members
from sigsift.readers.sigmf_meta import Dataset, Fields, dataset
from sigsift.readers.source import Source, plain
from sigsift.signals import IQ, Item, Kind, Recording, Span

META, DATA = ".sigmf-meta", ".sigmf-data"
MAX_META_BYTES = 256 << 20


def companions(path: Path) -> list[Path]:
    """The data file that a `.sigmf-meta` describes, if it is there; nothing for any other file."""
    if not _has_suffix(path, META):
        return []
    try:
        with plain(path) as source:
            data = _data_beside(path, _parse(_whole(source)))
    except (ReadError, OSError):  # Reading the file says what is wrong with it.
        return []
    return [data] if data else []


def primary(path: Path) -> Path:
    """The `.sigmf-meta` of a `.sigmf-data` that has one; otherwise the path itself."""
    return (_has_suffix(path, DATA) and _beside(path, _stem(path.name) + META)) or path


def kinds(source: Source) -> tuple[Kind, ...]:
    found = _is_meta(source) or primary(source.original) != source.original or is_archive(source)
    return ("iq",) if found else ()


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    """`Span.part` counts through the channels of each recording in turn."""
    notes: list[str] = []
    pairs = list(recordings_in(source, notes))
    if not pairs:
        raise ReadError("The archive holds no .sigmf-meta file with its data. Pack or copy it again.")
    parts: list[tuple[Dataset, int]] = []
    items: list[Item] = []
    segments: list[Item] = []
    length = 0
    for name, meta, data in pairs:
        one = dataset(meta, data, Tuning.given(options), notes)
        length += one.file.length
        marked = one.marked(notes)
        for channel in range(one.file.channels):
            place: Fields = {"recording": name} if len(pairs) > 1 else {}
            place = {**place, "channel": channel} if one.file.channels > 1 else place
            items += [_placed(item, len(parts), place) for item in marked]
            segments += [_placed(item, len(parts), place) for item in one.captures()]
            parts.append((one, channel))

    def signal(span: Span) -> IQ:
        one, channel = parts[span.part]
        return one.read(span, channel)

    facts = _common_facts(segments)
    if "sample_rate_hz" not in facts:
        notes.append(NO_RATE)
    elif len(pairs) == 1:
        facts["duration_s"] = length / facts["sample_rate_hz"]
    return Recording("iq", "sigmf", (length,), signal, facts, items, segments, list(dict.fromkeys(notes)))


def _common_facts(segments: list[Item]) -> dict[str, Any]:
    """The first capture's tuning. Every item inherits it, so it holds only what all the captures state."""
    stated = [key for key in segments[0].facts if all(key in segment.facts for segment in segments)]
    return {key: segments[0].facts[key] for key in stated if key not in ("recording", "channel")}


def _placed(item: Item, part: int, place: Fields) -> Item:
    return replace(item, span=item.span._replace(part=part), facts={**item.facts, **place})


def recordings_in(source: Source, notes: list[str]) -> Iterator[tuple[str, Fields, Member]]:
    """Each recording's name, metadata and data."""
    if (meta_path := primary(source.original)) != source.original:
        with plain(meta_path) as meta_source:
            yield source.name, _parse(_whole(meta_source)), _whole(source)
    elif _is_meta(source):
        meta = _parse(_whole(source))
        path = _data_beside(source.original, meta)
        if path is None:
            raise _no_data(source.original.name, meta)
        data = Member(permitted(path), 0, path.stat().st_size)
        if path.suffix.lower() == ".gz":
            data = Scratch(data.size).append(gzip.open(path))  # noqa: SIM115
        yield source.name, meta, data
    else:
        yield from _archived(members(source), notes)


def _archived(files: dict[PurePosixPath, Member], notes: list[str]) -> Iterator[tuple[str, Fields, Member]]:
    for path in sorted(files):
        if path.suffix == META and not path.name.startswith("._"):
            meta = _parse(files[path])
            names = (path.parent / name.lower() for name in _data_names(path.name, meta))
            if data := next((files[name] for name in names if name in files), None):
                yield path.stem, meta, data
            else:
                notes.append(f"{path.name} was left out. {_no_data(path.name, meta)}")


def _is_meta(source: Source) -> bool:
    is_json = source.head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    return source.suffix == META or (is_json and b'"core:datatype"' in source.head)


def _whole(source: Source) -> Member:
    return Member(source.path, 0, source.size)


def _parse(member: Member) -> Fields:
    check_count(member.size, MAX_META_BYTES, "bytes of metadata")
    with Path(member.path).open("rb") as file:
        file.seek(member.offset)
        try:
            meta = json.loads(file.read(member.size))
        except (ValueError, RecursionError) as error:
            raise ReadError(
                f"Its metadata is not valid JSON ({error}). Mend it, or copy it again."
            ) from error
    if not isinstance(meta, dict) or not isinstance(meta.get("global"), dict):
        raise ReadError("Its metadata has no 'global' object, so it is not SigMF.")
    return meta


def _data_names(meta_name: str, meta: Fields) -> list[str]:
    """What the data may be called. `core:dataset` names a file in the same folder, never a path."""
    named = PureWindowsPath(str(meta["global"].get("core:dataset") or "")).name
    return [*([named] if named else []), _stem(meta_name) + DATA]


def _data_beside(path: Path, meta: Fields) -> Path | None:
    return next(filter(None, (_beside(path, name) for name in _data_names(path.name, meta))), None)


def _no_data(meta_name: str, meta: Fields) -> ReadError:
    if meta["global"].get("core:metadata_only"):
        return ReadError("It is metadata only (core:metadata_only), with no samples to look at.")
    name = _data_names(meta_name, meta)[0]
    return ReadError(f"It is metadata without its data file. Put {name} in the same folder.")


def _beside(path: Path, name: str) -> Path | None:
    """The file of this name in the same folder, in any case, gzipped or not."""
    if path.with_name(name).is_file():
        return path.with_name(name)
    alike = (
        other for other in path.parent.iterdir() if other.name.lower().removesuffix(".gz") == name.lower()
    )
    return min(filter(Path.is_file, alike), default=None)


def _has_suffix(path: Path, suffix: str) -> bool:
    return path.name.lower().endswith((suffix, suffix + ".gz"))


def _stem(name: str) -> str:
    return name.rsplit(".", 2 if name.lower().endswith(".gz") else 1)[0]
