"""Embedding Atlas 0.22, serving the same points and metadata as a run."""

import socket
import subprocess
import time
from contextlib import contextmanager, suppress

from sigsift.pipeline.metadata import metadata

INSTALLING = """Embedding Atlas needs neither torch nor UMAP for this. From 0.24 it needs a graphics card.
  python -m venv atlas && atlas/bin/pip install --no-deps embedding-atlas==0.22.0
  atlas/bin/pip install click cryptography duckdb fastapi inquirer narwhals pandas platformdirs \\
      pyarrow tqdm uvicorn uvloop websockets
Then give --atlas atlas/bin/embedding-atlas."""


@contextmanager
def serving_atlas(command, dataset, folder):
    """Yields its address."""
    run, table = dataset.run(), folder / "atlas.parquet"
    metadata(dataset).iloc[run.numbers].assign(x=run.xy[:, 0], y=run.xy[:, 1]).to_parquet(table, index=False)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--x=x", "--y=y", "--host=127.0.0.1", f"--port={port}", "--no-auto-port"]
    with subprocess.Popen([command, table, *options], stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()
