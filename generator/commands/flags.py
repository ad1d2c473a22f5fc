"""The flags of each subcommand. `settings.py` makes a setting of each."""

import argparse
import os
from pathlib import Path
from typing import Any

from ..targets.table import TARGETS
from .settings import Parser

COMMANDS_POINTER = "--pointer-to-commands"
_FORMATS = ("text", "json", "markdown", "github")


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


def _path(text: str) -> Path:
    return Path(os.path.expanduser(_not_blank(text)))


def _format(text: str) -> tuple[str, Path | None]:
    name, has_file, file = text.partition("=")
    if name not in _FORMATS:
        raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(_FORMATS)}")
    return name, _path(file) if has_file else None


def parsers() -> tuple[Parser, dict[str, Parser]]:
    """The whole command line's, and each subcommand's."""
    parser = Parser(
        prog="wiresmith",
        description="A schema-first toolkit for protocols of events and commands.",
        epilog="exit status: 0 fine, 1 findings, 2 bad spec, bad usage or another failure",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (summary, add_flags) in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name != "init":
            _spec(command, name)
        add_flags(command)
    return parser, commands.choices


def _spec(command: Parser, name: str) -> None:
    several: dict[str, Any] = {"action": "append"} if name == "breaking" else {}
    command.add_argument(
        "--spec",
        type=_path,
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
    command.add_argument("--swap", action="store_true", help="the document describes the client")
    for direction in ("event", "command"):
        is_taken = (name, direction) == ("validate", "command")
        command.add_argument(
            COMMANDS_POINTER if is_taken else f"--{direction}s",
            type=_not_blank,
            action="append",
            dest=f"{direction}_pointers",
            metavar="POINTER",
            help=f"of JSON Schema or OpenAPI, a schema or a union of {direction}s, such as "
            "'#/$defs/Name'; may be repeated",
        )
    command.add_argument(
        "--allow-refs",
        type=_path,
        action="append",
        metavar="DIR",
        help="let the document's $refs lead into this folder too; may be repeated",
    )


def _generate(generate: Parser) -> None:
    generate.add_argument(
        "--out",
        type=_path,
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
    _replace(generate)


def _breaking(breaking: Parser) -> None:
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


def _validate(validate: Parser) -> None:
    validate.add_argument(
        "--commands",
        action="store_true",
        help=f"they are commands, not events; before a '#/pointer', it is {COMMANDS_POINTER}",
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


def _mock(mock: Parser) -> None:
    mock.add_argument(
        "--stdio", action="store_true", settable=False, help="serve one client on stdin and stdout"
    )
    mock.add_argument(
        "--play", type=_not_blank, metavar="NAME", help="follow this conversation of the spec"
    )
    mock.add_argument("--host", type=_not_blank, default="127.0.0.1", help="default: %(default)s")
    mock.add_argument("--port", type=int, default=0, help="default: a free one")
    mock.add_argument(
        "--replay", type=_path, metavar="FILE", help="a capture to play to each client first"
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


def _fuzz(fuzz: Parser) -> None:
    fuzz.add_argument(
        "url", nargs="?", metavar="URL | -- COMMAND...", help="ws:// or wss://, or a stdio server"
    )
    fuzz.add_argument(
        "--header", action="append", metavar="NAME:VALUE", help="may be repeated; never shown"
    )
    fuzz.add_argument(
        "--setup", type=_path, metavar="FILE", help="commands to send first on each connection"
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
    fuzz.add_argument("--junit", type=_path, metavar="FILE", help="also write JUnit XML")
    for flag, (kind, metavar, summary) in {
        "--examples": (int, "N", "random frames for each command (default: 1000)"),
        "--max-time": (float, "SECONDS", "for searching and shrinking (default: 22)"),
        "--timeout": (float, "SECONDS", "for a reply (default: 2)"),
        "--rate": (float, "N", "frames a second (default: 2000 on loopback, else 50)"),
        "--max-frame": (int, "BYTES", "send no larger frame (default: 262144)"),
    }.items():
        fuzz.add_argument(flag, type=kind, metavar=metavar, help=summary)


def _site(site: Parser) -> None:
    site.add_argument("--out", type=_path, metavar="DIR", help="default: build/site")
    site.add_argument(
        "--mermaid", type=_path, metavar="FILE", help="a mermaid.min.js for the site to carry"
    )
    _replace(site)


def _replace(command: Parser) -> None:
    command.add_argument(
        "--replace",
        action="store_true",
        settable=False,
        help="replace the files that another spec or command generated in --out",
    )


def _import(command: Parser) -> None:
    command.add_argument("file", type=_path, metavar="FILE", help="YAML or JSON")


def _init(command: Parser) -> None:
    command.add_argument("folder", type=_path, metavar="DIR")


_COMMANDS = {
    "generate": ("turn a spec into schemas, code and docs", _generate),
    "breaking": ("say who a change to the spec breaks, and show a frame that does it", _breaking),
    "validate": ("check captured frames against the spec, as its readers would", _validate),
    "mock": ("serve the spec over WebSocket or stdio, from its examples", _mock),
    "fuzz": ("test a live server with valid, boundary and invalid commands", _fuzz),
    "site": ("build the spec's docs into a searchable site", _site),
    "import": ("start a spec from AsyncAPI, OpenAPI or JSON Schema", _import),
    "init": ("start a small spec of your own in DIR/spec", _init),
}
