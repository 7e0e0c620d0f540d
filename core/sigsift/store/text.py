"""Names that people give to datasets, labels and tags."""

import getpass
import os
import unicodedata

from sigsift.errors import SigSiftError

MAX_NAME = 200
MAX_NOTE = 10_000


def clean_name(text: str, what: str) -> str:
    """Without surrounding space, and in one Unicode form so that names that look equal are equal."""
    name = unicodedata.normalize("NFC", str(text)).strip()
    if not 0 < len(name) <= MAX_NAME:
        raise SigSiftError(f"A {what} needs a name of 1 to {MAX_NAME} characters; got {len(name)}.")
    if any(character == "\0" or unicodedata.category(character) == "Cs" for character in name):
        raise SigSiftError(f"The {what} {name!r} holds a character that is not text. Type it again.")
    return name


def default_author() -> str:
    try:
        return os.environ.get("SIGSIFT_AUTHOR") or getpass.getuser()
    except (KeyError, OSError):  # a container's user can have no name
        return "anonymous"
