"""The folders that a shared server may use. Elsewhere, as on the command line, every path is permitted.

The rule lives in the environment, so that the workers and their own processes inherit it.
A refusal reads the same whatever is at the path, and whether or not anything is.
"""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from sigsift.errors import ReadError

_VARIABLE = "SIGSIFT_CONFINEMENT"
_DATA_IN_WORKSPACE = ("uploads", "unpacked", "demos", "models", "encoders", "restore")
PATH_SETTINGS = {"psf", "encoder", "weights", "model"}


def confine(workspace: Path, folders: Iterable[Path]) -> None:
    """From now on, for this process and those that it starts."""
    os.environ[_VARIABLE] = json.dumps([str(workspace.resolve()), *(str(_whole(each)) for each in folders)])


def confined() -> bool:
    return _VARIABLE in os.environ


def allowed_folders() -> list[Path]:
    return _rule()[1:]


def _rule() -> list[Path]:
    """The workspace, and then the allowed folders."""
    return [Path(each) for each in json.loads(os.environ.get(_VARIABLE, "[]"))]


def _whole(path: str | Path) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111 (these look at no file)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `resolve` would raise on a loop of links


def is_permitted(path: Path, writing: bool = False) -> bool:
    """Whether the path, with its links followed, is data in an allowed folder. Hidden files are not."""
    if not confined():
        return True
    (workspace, *folders), real = _rule(), _real(path)
    # By identity, as a disk may ignore letter case, and a folder may be mounted twice.
    home = next((each for each in (real, *real.parents) if _is_same(each, workspace)), None)
    if home:
        return not writing and any(real.is_relative_to(home / name) for name in _DATA_IN_WORKSPACE)
    return any(
        real.is_relative_to(folder) and not any(p.startswith(".") for p in real.relative_to(folder).parts)
        for folder in map(_real, folders)
    )


def _is_same(path: Path, other: Path) -> bool:
    try:
        return path.samefile(other)
    except OSError:
        return False


def refusal() -> ReadError:
    if folders := ", ".join(map(str, allowed_folders())):
        why = f"This server uses only uploads, and data within {folders}."
    else:
        why = "This server uses only uploads."
    return ReadError(f"{why} Its owner can allow a folder with --allow.")


def permitted(path: Path) -> Path:
    """The path, if it may be read."""
    if not is_permitted(path):
        raise refusal()
    return path


def typed_path(text: str | Path, writing: bool = False) -> Path:
    """What somebody typed, as an absolute path. On a shared server it may not even pass through elsewhere."""
    path = _whole(text)
    if confined():
        begins_well = any(path.is_relative_to(each) or path.is_relative_to(_real(each)) for each in _rule())
        if "\0" in str(text) or ".." in Path(text).parts or not (begins_well and is_permitted(path, writing)):
            raise refusal()
    return path


def checked_setting(name: str, text: str, default: object) -> str:
    """A text setting's value. One that names a file or folder must be permitted, with all that it holds."""
    if not confined() or name not in PATH_SETTINGS or text in ("", default):
        return text
    if name == "model" and text in (saved.name for saved in (_rule()[0] / "models").glob("*")):
        return text
    for held in typed_path(text).glob("*"):
        permitted(held)
    return text
