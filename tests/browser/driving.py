"""The real app in a process of its own, and Chromium to use it with."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from sigsift.pipeline.pool import kill_tree

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE_MS = int(os.environ.get("SIGSIFT_TEST_PATIENCE_MS", 120_000))


class App:
    """`with App(workspace) as app:` serves at `app.url`. After `stop`, `start` uses the same port."""

    def __init__(self, workspace, command=(sys.executable, "-m", "sigsift"), cwd=None, options=()):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [*command, "serve", "--no-browser", f"--port={self.port}", "-w", str(workspace)]
        self.command += map(str, options)
        self.cwd = cwd

    def start(self):
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL, cwd=self.cwd)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                direct.open(f"{self.url}/_stcore/health", timeout=5).close()
            except urllib.error.HTTPError as refusal:
                if refusal.code == 401:  # a shared server, which is up
                    return self
                time.sleep(0.05)
            except OSError:
                time.sleep(0.05)
            else:
                return self
        self.stop()
        raise RuntimeError("the app did not start")

    def stop(self):
        """Without warning, as a crash would."""
        kill_tree(self.process.pid)
        self.process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.stop()


@contextmanager
def chromium():
    """The one that $CHROMIUM names, or on PATH, or else Playwright's own."""
    found = map(
        shutil.which, (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=next(filter(None, found), None), args=_QUIET)
        yield browser
        browser.close()


def new_page(browser, width=1440, height=900, theme="light"):
    """A page that keeps its scripts' `errors` and the `addresses` it asked for."""
    page = browser.new_page(viewport={"width": width, "height": height}, color_scheme=theme)
    page.set_default_timeout(PATIENCE_MS)
    page.errors, page.addresses = [], []
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    page.on("request", lambda request: page.addresses.append(request.url))
    return page
