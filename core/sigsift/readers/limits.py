"""Limits on input, set well above what users bring."""

from sigsift.errors import ReadError

MAX_PIXELS = 250_000_000
"""In one image."""
MAX_VALUES = 1_000_000_000
"""In anything that is held in memory whole: a fold, a table, a compressed array."""
MAX_UNPACKED_BYTES = 64 << 30
"""From one zip, tar or gzip file."""
MAX_MEMBERS = 1_000_000
"""Files in one zip or tar."""
MAX_EXPANSION = 200
"""Unpacked size over packed size, once more than `_FREE_BYTES` come out."""
_FREE_BYTES = 1 << 30


def check_count(count: float, limit: int, what: str) -> None:
    if count > limit:
        raise ReadError(f"It holds {count:,.0f} {what}, and the limit is {limit:,}. Split or reduce it.")


def check_expansion(unpacked: int, packed: int) -> None:
    if unpacked > min(MAX_UNPACKED_BYTES, max(_FREE_BYTES, packed * MAX_EXPANSION)):
        raise ReadError(
            f"It unpacks to at least {unpacked / 2**30:,.1f} GB. The limits are "
            f"{MAX_UNPACKED_BYTES >> 30} GB, and {MAX_EXPANSION} times the packed size past 1 GB. "
            "Unpack it yourself and open the result."
        )
