"""Text that a spreadsheet would run as a formula gets an apostrophe in front, and loses it on import."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

# Text that already looks guarded is guarded again, so that unguarding is exact.
_FORMULA = r"'*[\s]*[=+\-@＝＋－＠]|'*[\t\r]"  # noqa: RUF001 (some spreadsheets take the full-width signs too)


def guard(texts: pd.Series) -> pd.Series:
    risky = texts.str.match(f"(?:{_FORMULA})", na=False)
    return texts.mask(risky, "'" + texts) if risky.any() else texts


def unguard(texts: pd.Series) -> pd.Series:
    return texts.mask(texts.str.match(f"'(?:{_FORMULA})", na=False), texts.str[1:])
