"""Full disks and read-only folders."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil
import pytest

SIGSIFT = (sys.executable, "-m", "sigsift")


class SmallDisk:
    """A file system of its own, which fills for real."""

    def __init__(self, folder):
        self.folder, self._ballast = folder, folder / "ballast"

    def fill(self, spare, process):
        self._ballast.write_bytes(bytes(max(shutil.disk_usage(self.folder).free - spare, 0)))

    def empty(self, process):
        self._ballast.unlink()


class SizeLimit:
    """Where nothing may be mounted: writes beyond `spare` bytes into any file fail."""

    def __init__(self, folder):
        self.folder = folder

    def fill(self, spare, process):
        for each in (process, *process.children(recursive=True)):
            each.rlimit(psutil.RLIMIT_FSIZE, (spare, psutil.RLIM_INFINITY))

    def empty(self, process):
        with suppress(psutil.NoSuchProcess):
            self.fill(psutil.RLIM_INFINITY, process)


@contextmanager
def fillable(folder):
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder]
    if shutil.which("mount") and subprocess.run(mount, capture_output=True).returncode == 0:
        try:
            yield SmallDisk(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)
    elif hasattr(psutil, "RLIMIT_FSIZE"):
        yield SizeLimit(folder)
    else:
        pytest.skip("this system offers no way to make a disk fill")


def bound_by_permissions():
    """The command that runs SigSift without root's power to ignore them."""
    if not hasattr(os, "geteuid"):
        pytest.skip("Windows has no read-only mode for folders")
    if os.geteuid():
        return SIGSIFT
    powerless = ["setpriv", "--inh-caps=-dac_override", "--bounding-set=-dac_override"]
    probe = [*powerless, "grep", "CapEff", "/proc/self/status"]
    held = shutil.which("setpriv") and subprocess.run(probe, capture_output=True).stdout.split()
    if not held or int(held[-1], 16) & 2:
        pytest.skip("root ignores permissions, and setpriv cannot take that from it here")
    return (*powerless, *SIGSIFT)


@contextmanager
def read_only(folder):
    modes = {path: path.stat().st_mode for path in (folder, *folder.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        for path, mode in modes.items():
            if path.exists():
                path.chmod(mode)
