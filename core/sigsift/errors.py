"""Errors whose message is written for the user, and is shown without a traceback."""

import errno


class SigSiftError(Exception):
    """Something the user can mend. The message gives the cause and what to do."""


class ReadError(SigSiftError):
    """A file cannot be read. Readers leave out the file's name; whoever opened it adds that."""


class MissingSetting(ReadError):
    """A file does not state something needed to read it, and the user must."""

    def __init__(self, setting: str, why: str) -> None:
        super().__init__(setting, why)
        self.setting = setting
        self.why = why

    def __str__(self) -> str:
        return f"{self.why} Give the setting '{self.setting}' (--set {self.setting}=...)."


class StorageError(SigSiftError):
    """The workspace cannot be written or read just now. The same request may succeed later."""


class Damaged(SigSiftError):
    """One of the workspace's own files is cut short or garbled."""


class Cancelled(SigSiftError):
    """The user stopped the job."""


def _out_of_memory(error: BaseException) -> bool:
    # torch has no exception of its own for main memory.
    by_torch = isinstance(error, RuntimeError) and "DefaultCPUAllocator" in str(error)
    return by_torch or isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM


def explain(error: BaseException) -> str:
    """What to tell the user about any failure."""
    if isinstance(error, SigSiftError):
        return str(error)
    if _out_of_memory(error):
        return "There is not enough memory. Close other programs or load fewer files. Labels are unchanged."
    if isinstance(error, OSError):
        where = f" ({error.filename})" if error.filename else ""
        return f"{error.strerror or error}{where}. Check free space and permissions. Labels are unchanged."
    return f"SigSift failed ({type(error).__name__}: {error}). Labels are unchanged. Please report this."
