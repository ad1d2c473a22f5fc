"""The command line. Exit status: 0 fine, 1 findings, 2 the tool could not do its job."""

import argparse
import gc
import io
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from pathlib import Path

from ..errors import FAILURES, format_error
from ..targets.table import TARGETS
from .flags import COMMANDS_POINTER, parsers
from .settings import find_settings, on_disk

_POINTER = re.compile(r"#|.*\.(json|ya?ml)#")


def _with_pointers_apart(argv: Sequence[str]) -> list[str]:
    """To `validate`, a bare --commands says what the frames are, and a file's name may follow."""
    words = list(argv)
    for at, word in enumerate(words if words[:1] == ["validate"] else ()):
        has_pointer = word == "--commands" and _POINTER.match("".join(words[at + 1 : at + 2]))
        if has_pointer or word.startswith("--commands="):
            words[at] = word.replace("--commands", COMMANDS_POINTER, 1)
    return words


def parse(
    argv: Sequence[str] | None, read: Callable[[Path], bytes | None] = on_disk
) -> argparse.Namespace:
    """Adds the project's `settings`, and `project`: their folder, or else the working one."""
    parser, commands = parsers()
    parser.set_defaults(parse_again=partial(parse, argv))
    argv = _with_pointers_apart(sys.argv[1:] if argv is None else argv)
    program: list[str] = []
    if argv[:1] == ["fuzz"] and "--" in argv:
        argv, program = argv[: argv.index("--")], argv[argv.index("--") + 1 :]
    parser.set_defaults(program=program)
    arguments, unknown = parser.parse_known_args(argv)
    command = commands[arguments.command]
    if unknown and arguments.command == "fuzz":
        # They may be the rest of a header that the shell has split.
        command.error(
            "unrecognized arguments; quote a header that holds spaces, and put a command after --"
        )
    arguments = parser.parse_args(argv)
    settings = find_settings(Path(), read) if command.flags else None
    if settings:
        defaults = settings.defaults(commands, arguments.command)
        # Not given to argparse as defaults, since it would add repeated flags to them.
        command.set_defaults(**dict.fromkeys(defaults))
        arguments = parser.parse_args(argv)
        for name, value in defaults.items():
            if getattr(arguments, name) is None:
                setattr(arguments, name, value)
    arguments.settings = settings
    arguments.project = settings.file.parent if settings else Path()
    return arguments


def _run(argv: Sequence[str] | None) -> int:
    try:
        arguments = parse(argv)
    except SystemExit as stop:
        return int(stop.code or 0)
    module = "importing" if arguments.command == "import" else arguments.command
    with ExitStack() as stack:
        # Before the command's imports, since the worker takes longer to load than they do.
        if argv is None and module == "generate" and "python" in (arguments.only or TARGETS):
            stack.enter_context(import_module("..worker", __package__).running())
        status: int = import_module(f".{module}", __package__).run(arguments)
    return status


def script() -> int:
    """The installed command."""
    # A run builds one large graph and keeps it. At its default pace, the collector would walk
    # that again and again.
    gc.set_threshold(200_000, 50, 50)
    status = main()
    # Python would collect it all once more as it exits.
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A terminal knows its own encoding. Files and pipes get UTF-8 in every locale.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        status = _run(argv)
        print(end="", flush=True)
        return status
    except BrokenPipeError:
        # Python flushes once more as it exits, and would report the same error there.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except FAILURES as error:
        print(format_error(error), file=sys.stderr)
        return 2
