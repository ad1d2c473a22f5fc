"""A headless Chromium on loopback, with a profile of its own."""

import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager

import httpx
import pytest

PROGRAM = shutil.which("chromium") or shutil.which("google-chrome")
OFFLINE = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
FLAGS = [
    "--headless",
    "--remote-debugging-port=0",
    # The sandbox does not start under root, as in CI. The browser loads only the tests' pages.
    "--no-sandbox",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-first-run",
    *OFFLINE,
]

needs_chromium = pytest.mark.skipif(
    not PROGRAM and not os.environ.get("WIRESMITH_REQUIRE_CHROMIUM"),
    reason="the checks against a real browser need `chromium` on the PATH",
)


@contextmanager
def chromium(folder):
    """Yields a function that opens a blank page, and gives the URL of its DevTools socket."""
    log = folder / "chromium.log"
    command = [PROGRAM or "chromium", *FLAGS, f"--user-data-dir={folder}/profile", "about:blank"]
    with (
        log.open("w") as output,
        subprocess.Popen(command, stderr=output, start_new_session=True) as process,
    ):
        try:
            deadline = time.monotonic() + 60
            while not (address := re.search(r"listening on ws://(\S+?)/", log.read_text("utf-8"))):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)

            def new_page():
                page = httpx.put(f"http://{address[1]}/json/new", trust_env=False, timeout=60)
                return page.json()["webSocketDebuggerUrl"]

            yield new_page
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
