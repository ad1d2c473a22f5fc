"""`wiresmith import`."""

import shlex
import sys
from argparse import Namespace
from pathlib import Path

from ..errors import WiresmithError, counted, printable
from ..importer import import_document
from ..importer.read.documents import read_file
from .starting import write_spec


def run(arguments: Namespace) -> int:
    spec: Path = arguments.spec
    if spec.is_file():
        raise WiresmithError(f"'{printable(spec)}' is a file; name a new folder with --spec")
    imported = import_document(
        arguments.file.as_posix(),
        read_file,
        events=arguments.events or (),
        commands=arguments.commands or (),
        channel=arguments.channel,
        swap=arguments.swap,
    )
    write_spec(spec, {spec / name: text.encode() for name, text in imported.files.items()})
    sys.stdout.flush()
    for notice in imported.notices:
        print(notice.under("", "notice: "), file=sys.stderr)
    events, commands = (
        counted(len(imported.spec.messages[each]), each) for each in ("event", "command")
    )
    notices = f", with {counted(len(imported.notices), 'notice')}" if imported.notices else ""
    print(f"Imported {events} and {commands}{notices}.")
    print(printable(f"Next: wiresmith generate --spec {shlex.quote(str(spec))}"))
    return 0
