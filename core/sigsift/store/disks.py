"""What the disk under a workspace can be trusted with, and who else may read it."""

import os
import socket
import stat
from dataclasses import dataclass
from pathlib import Path, PurePath

import psutil

from sigsift.errors import SigSiftError

BACKUPS = "backups"
_FOLDERS = ("datasets", "models", "uploads", "unpacked", "demos", "restore", "encoders", "exported", BACKUPS)
_LOCAL = {"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "tmpfs", "overlay", "apfs", "hfs"}
_LONE_LOCKS = {"nolock", "local_lock=all", "local_lock=posix", "local_lock=flock", "localflock", "nobrl"}
"""Mount options of NFS, Lustre and SMB under which other machines do not see this one's locks."""
_GROUP_FOLDER = stat.S_ISGID | stat.S_IWGRP


@dataclass(frozen=True)
class Disk:
    local: bool
    """Known to be this machine's own, which SQLite's WAL mode needs. An unknown sort is not."""
    lone_locks: bool


def disk_of(path: PurePath) -> Disk:
    """For a path whose links are resolved, and which has been visited, so that an automount is made."""
    # Of mounts at one place the last is on top. On macOS a path may differ from its mount in case.
    mounts = sorted(psutil.disk_partitions(all=True), key=lambda mount: len(mount.mountpoint))
    folded = type(path)(str(path).lower())
    exact = [mount for mount in mounts if path.is_relative_to(mount.mountpoint)]
    loose = [mount for mount in mounts if folded.is_relative_to(mount.mountpoint.lower())]
    marks = [{mount.fstype, *mount.opts.split(",")} for mount in exact[-1:] + loose[-1:]]
    local = bool(marks) and all(each & {*_LOCAL, "fixed"} for each in marks)  # "fixed" is Windows's word
    return Disk(local, any(each & _LONE_LOCKS for each in marks))


def keep_to_one_machine(root: Path, disk: Disk) -> None:
    """Where locks do not reach other machines, the first machine to come has the workspace to itself."""
    claim, here = root / ".machine", socket.gethostname()
    if disk.lone_locks and not claim.exists():
        with claim.open("x", encoding="utf-8") as file:
            file.write(here)
    if not disk.local and claim.exists() and (there := claim.read_text("utf-8")) != here:
        raise SigSiftError(
            f"The workspace {root} is used from {there}, on a disk whose locks do not reach other machines, "
            f"so two at once would damage it. Work on {there}; or stop SigSift there and remove {claim}."
        )


def make_private(root: Path) -> None:
    """Close a new workspace to other accounts, unless its folder was set up for a group.

    A folder that holds other things stays as it is, and only what SigSift will put there is closed.
    """
    status = root.stat()
    if os.name != "posix" or status.st_mode & _GROUP_FOLDER == _GROUP_FOLDER:
        return
    if status.st_mode & 0o077 == 0:
        return
    if status.st_uid == os.getuid() and not any(root.iterdir()):
        root.chmod(0o700)
        return
    for name in _FOLDERS:
        (root / name).mkdir(0o700, exist_ok=True)


def private_file(path: Path) -> Path:
    """Create a file that is for its owner alone, or for the group in a group's folder."""
    shared = path.parent.stat().st_mode & _GROUP_FOLDER == _GROUP_FOLDER
    path.touch(0o660 if shared else 0o600, exist_ok=False)
    return path
