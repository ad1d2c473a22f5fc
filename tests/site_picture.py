"""Takes the README's picture: a page of the site for the spec that `wiresmith init` writes."""

import os
import subprocess
from tempfile import TemporaryDirectory

from support.chromium import OFFLINE, PROGRAM
from support.specs import ROOT
from wiresmith.commands.cli import main

with TemporaryDirectory() as folder:
    os.chdir(folder)
    assert main(["init", "library"]) == 0
    os.chdir("library")
    assert main(["site"]) == 0
    command = [
        PROGRAM or "chromium",
        *("--headless", "--no-sandbox", "--hide-scrollbars", *OFFLINE),
        *("--window-size=1280,1240", "--force-device-scale-factor=0.7"),
        f"--user-data-dir={folder}/profile",
        f"--screenshot={ROOT / 'docs' / 'site.png'}",
        f"file://{folder}/library/build/site/loans/index.html",
    ]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
