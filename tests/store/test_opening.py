import os
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath
from types import SimpleNamespace

import pytest

from sigsift import SigSiftError, Workspace
from sigsift.store import disks, schema
from sigsift.store.workspace import Store
from tests.store.folders import contents, python, sql
from tests.tables import pulses

posix = pytest.mark.skipif(os.name != "posix", reason="Windows has access lists instead")
LINUX = [
    ("/", "ext4", "rw"),
    ("/home", "autofs", "rw"),
    ("/home/ada", "autofs", "rw"),
    ("/home/ada", "nfs4", "rw,local_lock=none"),
    ("/home/ada/ssd", "xfs", "rw"),
    ("/lustre", "lustre", "rw,flock"),
    ("/gpfs", "gpfs", "rw"),
    ("/mnt/c", "9p", "rw"),
    ("/ssh", "fuse.sshfs", "rw"),
]
MAC = [
    ("/", "apfs", "ro,local"),
    ("/Volumes/Share", "smbfs", "rw"),
    ("/System/Volumes/Data/home", "autofs", ""),
]
WINDOWS = [("C:\\", "NTFS", "rw,fixed"), ("Z:\\", "NTFS", "rw,remote")]


@pytest.fixture
def mount(monkeypatch):
    def mount(*table):
        mounts = [SimpleNamespace(mountpoint=str(at), fstype=sort, opts=opts) for at, sort, opts in table]
        monkeypatch.setattr(disks.psutil, "disk_partitions", lambda all: mounts)

    return mount


@pytest.fixture
def root(tmp_path, mount):
    """A closed workspace on a local disk, with one dataset."""
    mount((tmp_path, "ext4", "rw"))
    store = Store(tmp_path / "with ?#% in its name")
    store.create("kept")
    store.db.close()
    return store.root


def mode(root):
    return sql(root, "PRAGMA journal_mode")[0][0]


@pytest.mark.parametrize(
    ("table", "local", "remote"),
    [
        (LINUX, ["/data", "/homely", "/home/ada/ssd/w"], ["/home/ada/w", "/home/bo", "/lustre/w", "/gpfs/w"]),
        (LINUX, [], ["/mnt/c/w", "/ssh/w"]),
        (MAC, ["/Users/ada"], ["/Volumes/Share/w", "/volumes/share/w", "/System/Volumes/Data/home/ada"]),
        (WINDOWS, ["C:\\Users\\ada", "c:\\w"], ["Z:\\w", "\\\\server\\share\\w"]),
        ([], [], ["/w"]),
    ],
)
def test_only_a_disk_known_to_be_local_counts_as_local(mount, table, local, remote):
    mount(*table)
    path = PureWindowsPath if table is WINDOWS else PurePosixPath
    assert [place for place in local + remote if disks.disk_of(path(place)).local] == local


@posix
def test_a_link_from_a_local_disk_to_a_network_one_gets_no_wal(tmp_path, mount):
    (tmp_path / "net").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "net")
    mount((tmp_path, "ext4", "rw"), (tmp_path / "net", "nfs", "rw"))
    assert mode(Store(tmp_path / "link" / "w").root) == "delete"


def killed_after(root, statement):
    """Leaves the statement's commit in the WAL file alone."""
    code = "import os, sqlite3, sys; c = sqlite3.connect(sys.argv[1]); c.execute(sys.argv[2]); c.commit()"
    python(f"{code}; os._exit(0)", root / "sigsift.sqlite", statement).communicate()
    assert (root / "sigsift.sqlite-wal").stat().st_size


def test_a_workspace_moved_to_a_network_disk_leaves_wal_for_good_and_keeps_its_last_commit(root, mount):
    killed_after(root, "UPDATE datasets SET name = 'last'")
    (root / "sigsift.sqlite-shm").unlink()
    (root / "sigsift.sqlite-shm").mkdir()  # so that any use of shared memory fails
    mount((root, "lustre", "rw,flock"))
    assert (Workspace(root).names, mode(root)) == (["last"], "delete")
    mount((root, "ext4", "rw"))  # as the file server itself sees it
    assert (Workspace(root).names, mode(root)) == (["last"], "delete")


@pytest.mark.parametrize("options", ["rw,localflock", "rw,nolock,local_lock=all"])
def test_where_locks_stay_on_one_machine_a_second_machine_is_refused(root, mount, monkeypatch, options):
    mount((root, "nfs", options))
    monkeypatch.setattr(disks.socket, "gethostname", lambda: "node1")
    assert Workspace(root).names == Workspace(root).names == ["kept"]
    monkeypatch.setattr(disks.socket, "gethostname", lambda: "node2")
    with pytest.raises(SigSiftError, match="is used from node1"):
        Workspace(root)
    (root / ".machine").unlink()
    assert Workspace(root).names == ["kept"]


@pytest.mark.parametrize("journal", ["wal", "delete", "killed"])
@pytest.mark.parametrize("disk", ["ext4", "nfs"])
def test_a_newer_workspace_is_refused_and_not_a_byte_changes(root, mount, journal, disk):
    sql(root, f"PRAGMA journal_mode = {journal.replace('killed', 'wal')}")
    if journal == "killed":
        killed_after(root, "PRAGMA user_version = 999")
    else:
        sql(root, "PRAGMA user_version = 999")
    mount((root, disk, "rw"))
    before = contents(root)
    with pytest.raises(SigSiftError, match="format 999, from a newer SigSift"):
        Workspace(root)
    after = contents(root)
    assert after.keys() == before.keys()
    assert [path for path in before if before[path] != after[path] and path.suffix != ".sqlite-shm"] == []


@pytest.mark.parametrize("version", [None, 0, 1, 7])
def test_another_programs_file_is_refused_unchanged(tmp_path, version):
    if version is None:
        (tmp_path / "sigsift.sqlite").write_text("my notes\n" * 100)
    else:
        sql(tmp_path, "CREATE TABLE recipes (name)")
        sql(tmp_path, f"PRAGMA user_version = {version}")
    before = contents(tmp_path)
    with pytest.raises(SigSiftError, match="not a SigSift database"):
        Workspace(tmp_path)
    assert contents(tmp_path) == before


def rename_all(connection):
    connection.execute("ALTER TABLE datasets ADD COLUMN site TEXT")
    connection.execute("UPDATE datasets SET name = name || '!'")


def test_a_migration_copies_the_database_first_and_runs_once(root, monkeypatch):
    monkeypatch.setattr(schema, "MIGRATIONS", [rename_all])
    with pytest.raises(SigSiftError, match="older format 1, and is read-only"):
        Store(root, read_only=True)
    assert Workspace(root).names == Workspace(root).names == ["kept!"]
    assert sql(root, "PRAGMA user_version") == [(2,)]
    (copy,) = (root / "backups").iterdir()
    with closing(sqlite3.connect(copy)) as old:
        assert old.execute("SELECT name, user_version FROM datasets, pragma_user_version").fetchall() == [
            ("kept", 1)
        ]
    assert sql(Store(root.parent / "new").root, "SELECT count(site) FROM datasets") == [(0,)]


def test_a_migration_that_fails_half_way_changes_nothing(root, monkeypatch):
    before = sql(root, "SELECT * FROM datasets")
    monkeypatch.setattr(schema, "MIGRATIONS", [rename_all, lambda connection: connection.execute("nonsense")])
    with pytest.raises(SigSiftError, match="could not be brought up from format 1, and is as it was"):
        Workspace(root)
    assert (sql(root, "SELECT * FROM datasets"), sql(root, "PRAGMA user_version")) == (before, [(1,)])


def test_an_open_workspace_takes_no_more_changes_once_a_newer_version_has_migrated_it(root):
    store = Store(root)
    sql(root, "PRAGMA user_version = 999")
    with pytest.raises(SigSiftError, match="newer SigSift"):
        store.create("late")


def test_processes_that_start_together_create_one_workspace(tmp_path):
    code = "import sys; from sigsift.store.workspace import Store; Store(sys.argv[1]).create(sys.argv[2])"
    for process in [python(code, tmp_path / "w", name) for name in "abc"]:
        process.communicate()
    assert sorted(Workspace(tmp_path / "w").names) == ["a", "b", "c"]


@posix
@pytest.mark.parametrize(("before", "after"), [(None, 0o700), (0o755, 0o700), (0o2770, 0o2770)])
def test_a_new_workspace_is_private_unless_its_folder_was_made_for_a_group(tmp_path, before, after):
    if before:
        (tmp_path / "w").mkdir()
        (tmp_path / "w").chmod(before)
    assert stat.S_IMODE(Store(tmp_path / "w").root.stat().st_mode) == after


@posix
def test_in_a_folder_with_other_things_only_the_workspaces_own_parts_are_closed(tmp_path):
    (root := tmp_path / "project").mkdir()
    (root / "paper.tex").touch()
    root.chmod(0o755)
    pulses(Workspace(root), tmp_path)
    assert stat.S_IMODE(root.stat().st_mode) == 0o755
    readable = {path.name for path in root.iterdir() if path.stat().st_mode & 0o077 and path.stat().st_size}
    assert readable <= {"format.lock"}


@posix
@pytest.mark.parametrize("journal", ["wal", "delete"])
def test_a_read_only_folder_opens_for_looking_and_exporting(workspace, tmp_path, monkeypatch, journal):
    pulses(workspace, tmp_path).editor.label([0, 1], "radar")
    workspace.store.db.close()
    sql(root := shutil.copytree(workspace.store.root, tmp_path / "shelf"), f"PRAGMA journal_mode = {journal}")
    for path in [root, *root.rglob("*")]:
        path.chmod(0o555)
    if os.getuid() == 0:  # whom permissions do not bind
        monkeypatch.setattr(os, "access", lambda path, mode: not path.is_relative_to(root))
    before, shelf = contents(root), Workspace(root)
    assert shelf["pulses"].export(tmp_path / "out.csv", labels="radar") == 2
    assert Workspace.recover(shelf.backup(tmp_path / "b.zip"), tmp_path / "own").names == ["pulses"]
    changes = [
        lambda: shelf["pulses"].editor.label([2], "x"),
        lambda: shelf.run("pulses"),
        lambda: shelf.train("pulses", "model"),
        lambda: shelf.delete("pulses"),
        shelf.clear_cache,
        shelf.backup,
    ]
    for change in changes:
        with pytest.raises(SigSiftError, match="is in a read-only folder"):
            change()
    shelf.store.db.close()
    assert {
        path: data for path, data in contents(root).items() if path.suffix[-4:] not in ("-wal", "-shm")
    } == before
