"""Starts the app."""

import os
import runpy
import sys
from pathlib import Path


def app_folder() -> Path:
    """Where `app.py`, `pages` and `assets` are: in the checkout, or else inside the installed package."""
    package = Path(__file__).parents[1]
    return package / "_app" if (package / "_app").is_dir() else package.parents[1]


def serve(workspace: str | Path | None = None, port: int | None = None, browser: bool = True) -> None:
    """Run the app until it is interrupted."""
    if workspace:
        os.environ["SIGSIFT_WORKSPACE"] = str(Path(workspace).expanduser().resolve())
    options = [f"--server.port={port}"] * (port is not None) + ["--server.headless=true"] * (not browser)
    sys.argv = ["streamlit", "run", str(app_folder() / "app.py"), *options]
    runpy.run_module("streamlit", run_name="__main__")
