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
from typing import Any

from ..errors import FAILURES, format_error
from ..targets.table import TARGETS
from .settings import Parser, find_settings, on_disk

_COMMANDS_POINTER = "--pointer-to-commands"
_FORMATS = ("text", "json", "markdown", "github")
_POINTER = re.compile(r"#|.*\.(json|ya?ml)#")


class _Version(argparse.Action):
    """argparse's own action needs the version up front, which every other run would pay for."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"wiresmith {version('wiresmith')}")
        parser.exit()


def _targets(text: str) -> list[str]:
    """`generate` checks them, since the settings may add to ours."""
    return [name.strip() for name in text.split(",") if name.strip()] or [text]


def _rules(text: str) -> list[str]:
    from difflib import get_close_matches

    from ..breaking import Rule

    names, known = [name.strip() for name in text.split(",")], [rule.id for rule in Rule]
    for name in names:
        if name not in known:
            choices = ", ".join(get_close_matches(name, known) or known)
            raise argparse.ArgumentTypeError(f"unknown rule {name!r}; choose from {choices}")
    return names


def _not_blank(text: str) -> str:
    # An unset shell variable must not stand for the working directory, or for a reason.
    if not text.strip():
        raise argparse.ArgumentTypeError("it is empty")
    if "\0" in text:
        raise argparse.ArgumentTypeError("it holds a null character")
    return text


def _folder(text: str) -> Path:
    return Path(os.path.expanduser(_not_blank(text)))


def _format(text: str) -> tuple[str, Path | None]:
    name, has_file, file = text.partition("=")
    if name not in _FORMATS:
        raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(_FORMATS)}")
    return name, _folder(file) if has_file else None


def _parser() -> tuple[Parser, dict[str, Parser]]:
    parser = Parser(
        prog="wiresmith",
        description="A schema-first toolkit for protocols of events and commands.",
        epilog="exit status: 0 fine, 1 findings, 2 bad spec, bad usage or another failure",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add_command(name: str, summary: str, reads_spec: bool = True) -> Parser:
        command = commands.add_parser(name, help=summary, description=summary)
        if reads_spec:
            several: dict[str, Any] = {"action": "append"} if name == "breaking" else {}
            command.add_argument(
                "--spec",
                type=_folder,
                metavar="DIR",
                help="the folder of YAML files (default: spec); every command but import "
                "also takes an AsyncAPI, OpenAPI or JSON Schema file; breaking takes several",
                **(several or {"default": Path("spec")}),
            )
            command.add_argument(
                "--channel",
                type=_not_blank,
                metavar="NAME",
                help="of AsyncAPI, read only this one; breaking takes several",
                **several,
            )
            command.add_argument(
                "--swap", action="store_true", help="the document describes the client"
            )
            for direction in ("event", "command"):
                is_taken = (name, direction) == ("validate", "command")
                command.add_argument(
                    _COMMANDS_POINTER if is_taken else f"--{direction}s",
                    type=_not_blank,
                    action="append",
                    dest=f"{direction}_pointers",
                    metavar="POINTER",
                    help=f"of JSON Schema or OpenAPI, a schema or a union of {direction}s, such as "
                    "'#/$defs/Name'; may be repeated",
                )
            command.add_argument(
                "--allow-refs",
                type=_folder,
                action="append",
                metavar="DIR",
                help="let the document's $refs lead into this folder too; may be repeated",
            )
        return command

    generate = add_command("generate", "turn a spec into schemas, code and docs")
    generate.add_argument(
        "--out",
        type=_folder,
        default=Path("generated"),
        metavar="DIR",
        help="where each target gets a folder (default: %(default)s)",
    )
    generate.add_argument(
        "--only",
        type=_targets,
        action="extend",
        metavar="TARGET,...",
        help=f"leave other targets as they are; choose from {', '.join(TARGETS)} and your own",
    )
    mode = generate.add_mutually_exclusive_group()
    mode.add_argument(
        "--check", action="store_true", help="write nothing; exit 1 if the output is out of date"
    )
    mode.add_argument("--watch", action="store_true", help="generate again on each save")
    generate.add_argument(
        "--tracked",
        action="store_true",
        settable=False,
        help="with --check: also exit 1 if git neither tracks nor ignores a spec or output file",
    )

    breaking = add_command(
        "breaking", "say who a change to the spec breaks, and show a frame that does it"
    )
    breaking.add_argument(
        "--against",
        type=_not_blank,
        action="append",
        metavar="GIT_REF_OR_DIR",
        help="a baseline: a git ref, a folder or a document; may be repeated; A..B compares two "
        "commits (default: where the change began, and the release tags)",
    )
    breaking.add_argument(
        "--tags",
        action="append",
        metavar="PATTERN",
        help="the release tags to compare with too, or '' for none; may be repeated (default: "
        "v*, unless --against is given)",
    )
    breaking.add_argument(
        "--format",
        type=_format,
        action="append",
        metavar="NAME[=FILE]",
        help=f"one of {', '.join(_FORMATS)} (default: text); repeat it to write others to files",
    )
    breaking.add_argument(
        "--accept",
        type=_not_blank,
        settable=False,
        metavar="WHY",
        help="record a break as meant, with this reason, in the spec folder",
    )
    breaking.add_argument(
        "--only",
        type=_not_blank,
        action="append",
        settable=False,
        metavar="ID_OR_PATH",
        help="with --accept: which of several breaks is meant; repeat it, or say all",
    )
    for flag, summary in {
        "--allow": "report what these rules find, but let it pass",
        "--deny": "fail on what these rules find, even if it is safe or allowed",
    }.items():
        breaking.add_argument(flag, type=_rules, action="extend", metavar="RULE,...", help=summary)
    breaking.add_argument(
        "--ignore",
        type=_not_blank,
        action="append",
        metavar="PATH_GLOB",
        help="let changes at or under a finding's path pass, such as 'events.debug.*'; the "
        "summary counts them; may be repeated",
    )
    breaking.add_argument(
        "--ignore-party",
        choices=["senders", "readers", "logs"],
        action="append",
        help="let breaks of this party pass; the summary counts them; may be repeated",
    )
    breaking.add_argument(
        "--deny-code-breaks",
        action="store_true",
        help="fail if a name in the generated package is renamed or gone",
    )
    breaking.add_argument(
        "--check-version",
        action="store_true",
        help="fail unless the protocol's version rises as the bump says",
    )

    validate = add_command(
        "validate", "check captured frames against the spec, as its readers would"
    )
    validate.add_argument(
        "--commands",
        action="store_true",
        help=f"they are commands, not events; before a '#/pointer', it is {_COMMANDS_POINTER}",
    )
    validate.add_argument(
        "--order",
        action="store_true",
        help="also check the order, and the replies if the capture holds both directions",
    )
    validate.add_argument(
        "--from-start", action="store_true", help="with --order: the capture misses no early frame"
    )
    validate.add_argument(
        "--strict", action="store_true", help="take only what the schema allows writers to send"
    )
    validate.add_argument(
        "files", nargs="*", metavar="FILE", help="JSON Lines or a JSON array; - is standard input"
    )

    mock = add_command("mock", "serve the spec over WebSocket or stdio, from its examples")
    mock.add_argument(
        "--stdio", action="store_true", settable=False, help="serve one client on stdin and stdout"
    )
    mock.add_argument(
        "--play", type=_not_blank, metavar="NAME", help="follow this conversation of the spec"
    )
    mock.add_argument("--host", type=_not_blank, default="127.0.0.1", help="default: %(default)s")
    mock.add_argument("--port", type=int, default=0, help="default: a free one")
    mock.add_argument(
        "--replay", type=_folder, metavar="FILE", help="a capture to play to each client first"
    )
    mock.add_argument(
        "--seed", type=int, default=0, metavar="N", help="chooses among examples (default: 0)"
    )
    mock.add_argument(
        "--allow-origin",
        type=_not_blank,
        action="append",
        metavar="ORIGIN",
        help="let pages from this origin connect, besides those from loopback; may be repeated",
    )
    mock.add_argument("--quiet", action="store_true", help="do not show the traffic")

    fuzz = add_command("fuzz", "test a live server with valid, boundary and invalid commands")
    fuzz.add_argument(
        "url", nargs="?", metavar="URL | -- COMMAND...", help="ws:// or wss://, or a stdio server"
    )
    fuzz.add_argument(
        "--header", action="append", metavar="NAME:VALUE", help="may be repeated; never shown"
    )
    fuzz.add_argument(
        "--setup", type=_folder, metavar="FILE", help="commands to send first on each connection"
    )
    fuzz.add_argument(
        "--only", action="append", metavar="TYPE", help="send only this command; may be repeated"
    )
    fuzz.add_argument(
        "--ignore",
        action="append",
        metavar="KIND[:TYPE]",
        help="count such findings, and do not fail on them; may be repeated",
    )
    fuzz.add_argument("--seed", type=int, metavar="N", help="default: a new one")
    fuzz.add_argument(
        "--allow-remote",
        action="store_true",
        settable=False,
        help="allow a host that is not loopback; random commands have effects",
    )
    fuzz.add_argument("--junit", type=_folder, metavar="FILE", help="also write JUnit XML")
    for flag, (kind, metavar, summary) in {
        "--examples": (int, "N", "random frames for each command (default: 1000)"),
        "--max-time": (float, "SECONDS", "for searching and shrinking (default: 22)"),
        "--timeout": (float, "SECONDS", "for a reply (default: 2)"),
        "--rate": (float, "N", "frames a second (default: 2000 on loopback, else 50)"),
        "--max-frame": (int, "BYTES", "send no larger frame (default: 262144)"),
    }.items():
        fuzz.add_argument(flag, type=kind, metavar=metavar, help=summary)

    site = add_command("site", "build the spec's docs into a searchable site")
    site.add_argument("--out", type=_folder, metavar="DIR", help="default: build/site")
    site.add_argument(
        "--mermaid", type=_folder, metavar="FILE", help="a mermaid.min.js for the site to carry"
    )

    for command in (generate, site):
        command.add_argument(
            "--replace",
            action="store_true",
            settable=False,
            help="replace the files that another spec or command generated in --out",
        )

    importing = add_command("import", "start a spec from AsyncAPI, OpenAPI or JSON Schema")
    importing.add_argument("file", type=_folder, metavar="FILE", help="YAML or JSON")

    init = add_command("init", "start a small spec of your own in DIR/spec", reads_spec=False)
    init.add_argument("folder", type=_folder, metavar="DIR")
    return parser, commands.choices


def _with_pointers_apart(argv: Sequence[str]) -> list[str]:
    """To `validate`, a bare --commands says what the frames are, and a file's name may follow."""
    words = list(argv)
    for at, word in enumerate(words if words[:1] == ["validate"] else ()):
        has_pointer = word == "--commands" and _POINTER.match("".join(words[at + 1 : at + 2]))
        if has_pointer or word.startswith("--commands="):
            words[at] = word.replace("--commands", _COMMANDS_POINTER, 1)
    return words


def parse(
    argv: Sequence[str] | None, read: Callable[[Path], bytes | None] = on_disk
) -> argparse.Namespace:
    """Adds the project's `settings`, and `project`: their folder, or else the working one."""
    parser, commands = _parser()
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
