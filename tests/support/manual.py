"""The manual's examples, and the programs that they are run against."""

import re
import shlex
import subprocess
from contextlib import contextmanager


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@contextmanager
def running(command, **options):
    with subprocess.Popen(
        shlex.split(command), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options
    ) as process:
        try:
            yield process
        finally:
            process.terminate()
