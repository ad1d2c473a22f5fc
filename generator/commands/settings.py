"""A project's defaults for flags, from `wiresmith.toml` or `[tool.wiresmith]` in `pyproject.toml`.

There is no list of settings. `Parser` notes each flag as the command line defines it, and a
setting passes through that flag's own `type` and `choices`. So a new flag is a setting at once,
unless it is added with `settable=False` or through a group, as modes such as `--check` are.
"""

import argparse
import difflib
import os
import re
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import Any, NoReturn

from ..errors import Position, Problem, SpecError, WiresmithError, printable, quoted

MAX_FILE_BYTES = 2**20
# Each try at locating a key parses the file again.
_MAX_TRIES = 50
_TABLES = {"wiresmith.toml": (), "pyproject.toml": ("tool", "wiresmith")}
# They hold no flags. `packages.py` reads them.
_PACKAGE_TABLES = ("package", "targets")
_NUMBERS: dict[object, tuple[tuple[type, ...], str]] = {
    int: ((int,), "an integer"),
    float: ((int, float), "a number"),
}


@dataclass(frozen=True)
class Flag:
    action: argparse.Action
    repeatable: bool

    def read(self, value: object, project: Path) -> object:
        """Converts a TOML value to what argparse would give for the same flag."""
        if isinstance(self.action, argparse.BooleanOptionalAction):
            if not isinstance(value, bool):
                raise ValueError("write true or false, without quotes")
            return value
        if not self.repeatable:
            return self._read_one(value, project)
        if value == []:
            raise ValueError("the list is empty; remove the key")
        values: list[object] = []
        for item in value if isinstance(value, list) else [value]:
            read = self._read_one(item, project)
            values += read if isinstance(read, list) else [read]
        return values

    def _read_one(self, value: object, project: Path) -> object:
        convert, choices = self.action.type, self.action.choices
        types, wanted = _NUMBERS.get(convert, ((str,), "text in quotes"))
        if type(value) not in types:
            raise ValueError(f"write {wanted}{', or a list of such' if self.repeatable else ''}")
        text = str(value)
        read = convert(text) if callable(convert) else text
        if choices and read not in choices:
            raise ValueError(f"{quoted(text)} is not one of {', '.join(map(str, choices))}")
        if isinstance(read, Path):
            return project / read
        if isinstance(read, tuple):
            return tuple(project / each if isinstance(each, Path) else each for each in read)
        # A value such as `against` may be a git ref or a path. Only a path is made relative.
        path = project / text
        is_there = os.path.isdir(path) or (path.suffix and os.path.isfile(path))
        is_path = is_there and str(self.action.metavar).endswith("_OR_DIR")
        return str(path) if is_path and project != Path() else read


class _Once(argparse.Action):
    """argparse's own action keeps the last of several values, and says nothing of the others."""

    def __call__(self, _: object, namespace: argparse.Namespace, value: object, *__: Any) -> None:
        if vars(namespace).setdefault("given", {}).setdefault(self.dest, value) != value:
            raise argparse.ArgumentError(self, "it takes one value, and was given several")
        setattr(namespace, self.dest, value)


class Parser(argparse.ArgumentParser):
    """Knows the flags that a project may set, and refuses a second value for one that takes one."""

    def __init__(self, **options: Any) -> None:
        self.flags: dict[str, Flag] = {}
        super().__init__(**options)

    def add_argument(self, *names: str, settable: bool = True, **options: Any) -> argparse.Action:
        kind = options.setdefault("action", _Once)
        if not settable or kind == "help" or not names[-1].startswith("--"):
            return super().add_argument(*names, **options)
        if kind == "store_true":
            # `--no-NAME` turns off what the project turned on.
            options |= {"action": argparse.BooleanOptionalAction, "default": False}
        action = super().add_argument(*names, **options)
        self.flags[names[-1].removeprefix("--")] = Flag(action, kind in ("append", "extend"))
        return action

    def error(self, message: str) -> NoReturn:
        # argparse repeats a stray argument, such as a file's name, as it came.
        super().error(printable(message))


@dataclass(frozen=True)
class Settings:
    file: Path
    text: str
    table: dict[str, Any]

    def defaults(self, commands: Mapping[str, Parser], name: str) -> dict[str, object]:
        """For one command, by each flag's `dest`. The other commands' tables are checked too."""
        project, shared = self.file.parent, _shared_flags(commands)
        problems = []
        found: dict[tuple[str, ...], object] = {}
        for path, value in self._entries(commands):
            flags = commands[path[0]].flags if path[1:] else shared
            if path[-1] not in flags:
                problems.append(Problem(self.locate(path), self._unknown(path, commands)))
                continue
            try:
                found[path] = flags[path[-1]].read(value, project)
            except (ValueError, argparse.ArgumentTypeError) as error:
                problems.append(Problem(self.locate(path), f"{path[-1]}: {error}"))
        if problems:
            raise SpecError("", problems)
        # By `dest`, since the --commands of `validate` is another flag than that of the rest.
        top = {flag.action.dest: found[key,] for key, flag in shared.items() if (key,) in found}
        defaults = {}
        for key, flag in commands[name].flags.items():
            own = flag.action.default
            own = project / own if isinstance(own, Path) else own
            value = found.get((name, key), top.get(flag.action.dest, own))
            # The top's `spec` is one value, and `breaking` takes a list.
            is_bare = flag.repeatable and value is not None and not isinstance(value, list)
            defaults[flag.action.dest] = [value] if is_bare else value
        return defaults

    def written(self, name: str) -> dict[str, Any]:
        """One command's table over the top one, as TOML has them."""
        own = self.table.get(name)
        return self.table | (own if isinstance(own, dict) else {})

    def _entries(self, commands: Collection[str]) -> Iterator[tuple[tuple[str, ...], object]]:
        for key, value in self.table.items():
            if key in commands and isinstance(value, dict):
                yield from (((key, inner), each) for inner, each in value.items())
            elif key not in _PACKAGE_TABLES:
                yield (key,), value

    def heading(self, *path: str) -> str:
        return f"[{'.'.join((*_TABLES[self.file.name], *path))}]"

    def _unknown(self, path: tuple[str, ...], commands: Mapping[str, Parser]) -> str:
        *table, key = path
        if not table and key in commands:
            return f"{key}: write a table, {self.heading(key)}"
        if not table and key == "tool":
            return "only pyproject.toml has [tool.wiresmith]; here, leave out that prefix"
        if homes := [self.heading(name) for name, each in commands.items() if key in each.flags]:
            return f"{quoted(key)} belongs under {' or '.join(homes)}"
        searched = [commands[name] for name in table or commands]
        if any(f"--{key}" in re.findall(r"--[\w-]+", each.format_usage()) for each in searched):
            return f"--{key} is for a single run; give it on the command line"
        top = [*_shared_flags(commands), *commands, *_PACKAGE_TABLES]
        return unknown("key", key, commands[table[0]].flags if table else top)

    def locate(self, path: tuple[str, ...]) -> Position:
        """Where a key is written. tomllib gives no positions, so each mention of its name is tried.

        Put `_` before a mention and parse again: if the key is now `_key`, that mention is it.
        """
        *tables, key = (*_TABLES[self.file.name], *path)
        for mention in islice(re.finditer(re.escape(key), self.text), _MAX_TRIES):
            before, after = self.text[: mention.start()], self.text[mention.start() :]
            with suppress(ValueError, KeyError):
                if f"_{key}" in reduce(
                    dict.__getitem__, tables, tomllib.loads(f"{before}_{after}")
                ):
                    return Position.after(self.file.as_posix(), before)
        return Position(self.file.as_posix(), 1, 1)


def unknown(noun: str, name: str, known: Collection[str]) -> str:
    if close := difflib.get_close_matches(name, known, n=1):
        return f"unknown {noun} {quoted(name)}; did you mean {quoted(close[0])}?"
    return f"unknown {noun} {quoted(name)}; the {noun}s here are: {', '.join(known) or 'none'}"


def on_disk(file: Path) -> bytes | None:
    if not os.path.isfile(file):
        return None
    with file.open("rb") as stream:
        return stream.read(MAX_FILE_BYTES + 1)


def find_settings(start: Path, read: Callable[[Path], bytes | None] = on_disk) -> Settings | None:
    """The nearest, from `start` up to the top of its repository."""
    start = Path(os.path.realpath(start))
    for folder in (start, *start.parents):
        files = [Path(os.path.relpath(folder / name)) for name in _TABLES]
        found = [each for file in files if (each := _parse(file, read(file)))]
        if len(found) > 1:
            both = " and ".join(map(printable, files))
            raise WiresmithError(f"{both} both hold settings for wiresmith; keep them in one")
        if found:
            return found[0]
        if os.path.lexists(folder / ".git"):
            break
    return None


def _parse(file: Path, content: bytes | None) -> Settings | None:
    def fail(message: str, before: str = "") -> SpecError:
        return SpecError("", [Problem(Position.after(file.as_posix(), before), message)])

    if content is None:
        return None
    prefix = _TABLES[file.name]
    # Whatever is wrong with a pyproject.toml that never names us is not our business.
    if prefix and b"wiresmith" not in content.replace(b"\0", b""):
        return None
    if len(content) > MAX_FILE_BYTES:
        raise fail(f"the file is over the limit of {MAX_FILE_BYTES >> 20} MiB")
    try:
        text = content.decode("utf-8-sig")
        table: Any = tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise fail("save the file as UTF-8", error.object[: error.start].decode()) from None
    except (ValueError, RecursionError) as error:
        message = f"invalid TOML: {error}"
        if not (at := re.search(r" \(at line (\d+), column (\d+)\)$", message)):
            raise fail(message, text.rstrip()) from None
        position = Position(file.as_posix(), int(at[1]), int(at[2]))
        raise SpecError("", [Problem(position, message[: at.start()])]) from None
    for key in prefix:
        if not isinstance(table, dict) or key not in table:
            return None
        table = table[key]
    if not isinstance(table, dict):
        raise fail("tool.wiresmith must be a table: write [tool.wiresmith]")
    return Settings(file, text, table)


def _shared_flags(commands: Mapping[str, Parser]) -> dict[str, Flag]:
    """Flags with the same help in several commands, such as `spec`. They may be set at the top."""
    alike: dict[tuple[str, str | None], list[Flag]] = {}
    for command in commands.values():
        for name, flag in command.flags.items():
            alike.setdefault((name, flag.action.help), []).append(flag)
    return {name: first for (name, _), (first, *others) in alike.items() if others}
