"""Everything in a file, for tests of the readers that list their items."""

from sigsift.readers import opened
from sigsift.readers.options import ReadOptions
from sigsift.signals import Item


def signals_in(path, kind=None, **options):
    """The recording, and the signal of each item or segment (of a table, the one)."""
    with opened(path, kind, ReadOptions(**options)) as recording:
        return recording, [
            recording.read(item.span) for item in recording.items or recording.segments or [Item()]
        ]
