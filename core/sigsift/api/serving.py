"""Starts the app. Its options travel in the environment, where `streamlit run app.py` can have them too."""

import os
import runpy
import sys
from collections.abc import Sequence
from pathlib import Path


def app_folder() -> Path:
    """Where `app.py`, `pages` and `assets` are: in the checkout, or else inside the installed package."""
    package = Path(__file__).parents[1]
    return package / "_app" if (package / "_app").is_dir() else package.parents[1]


def serve(
    workspace: str | Path | None = None,
    port: int | None = None,
    browser: bool = True,
    *,
    host: str | None = None,
    url: str | None = None,
    allow: Sequence[str | Path] = (),
    admit: Sequence[str] = (),
    read_only: bool = False,
) -> None:
    """Run the app until it is interrupted. The options are those of `sigsift serve`."""
    given = {
        "SIGSIFT_WORKSPACE": workspace and str(Path(workspace).expanduser().resolve()),
        "SIGSIFT_URL": url,
        "SIGSIFT_ALLOW": os.pathsep.join(map(str, [allow] if isinstance(allow, str) else allow)),
        "SIGSIFT_ADMIT": admit if isinstance(admit, str) else ",".join(admit),
        "SIGSIFT_READ_ONLY": "1" * read_only,
    }
    os.environ.update({name: value for name, value in given.items() if value})
    options = {"port": port, "address": host, "headless": None if browser else "true"}
    flags = [f"--server.{name}={value}" for name, value in options.items() if value is not None]
    sys.argv = ["streamlit", "run", str(app_folder() / "app.py"), *flags]
    runpy.run_module("streamlit", run_name="__main__")
