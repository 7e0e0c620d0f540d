"""Care of the workspace as background tasks. They take no paths, and write only inside the workspace."""

from sigsift.errors import SigSiftError
from sigsift.pipeline import housekeeping
from sigsift.progress import Progress
from sigsift.store.backups import back_up, backups_in
from sigsift.store.recovery import recover
from sigsift.store.workspace import Store


def _backup(store: Store, progress: Progress, _: str) -> str:
    path = back_up(store, None, progress)
    return f"Made {path.name} ({housekeeping.in_units(path.stat().st_size)}). Keep a copy on another disk."


def _recover(store: Store, progress: Progress, name: str) -> str:
    for backup in backups_in(store):
        if backup.name == name:
            folder = backup.with_name(f"recovered-{backup.stem}")
            if not folder.exists():
                recover(backup, folder, progress)
            return f'Recovered. Open it with: sigsift -w "{folder}"'
    raise SigSiftError(f"The backup {name} is no longer in this workspace.")


def _clear(store: Store, progress: Progress, _: str) -> str:
    return f"Freed {housekeeping.in_units(housekeeping.clear_cache(store, progress))}."


def _erase(store: Store, progress: Progress, uid: str) -> str:
    return housekeeping.erase(store, store.by_uid(uid), progress)


_CHORES = {
    "backup": ("Back up", _backup),
    "recover": ("Recover", _recover),
    "clear": ("Clear caches", _clear),
    "erase": ("Erase", _erase),
}


def submit_care(store: Store, chore: str, which: str = "") -> int:
    """`which` is the name of a backup to recover, or the uid of a dataset to erase."""
    return store.jobs.submit(None, "long", "care", _CHORES[chore][0], {"chore": chore, "which": which})


def care(store: Store, dataset: None, progress: Progress, chore: str, which: str) -> str:
    return _CHORES[chore][1](store, progress, which)
