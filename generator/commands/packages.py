"""What `[package]` and `[targets.NAME]` in a project's settings say of each output."""

import os
import re
from dataclasses import fields
from functools import partial
from operator import call
from typing import Any

from ..casing import portable
from ..errors import Problem, SpecError, quoted
from ..inputs import Observer
from ..targets.table import DEFAULT_TARGETS, TARGETS
from ..targets.target import Package
from .settings import Settings, unknown

_KEYS = [each.name for each in fields(Package)]
_FOR_ONE_TARGET = ("name", "templates")
_PATHS = {"logo": ("file", os.path.isfile), "templates": ("folder", os.path.isdir)}
# In lower case, since two folders that differ only in case are one on macOS and Windows.
_FOLDER = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
# A clone's address may hold a token, which would be published.
_WEB_PAGE = re.compile(r"https?://[^\s/?#@]+([/?#]|\Z)")


def read_packages(settings: Settings | None, observe: Observer = call) -> dict[str, Package]:
    """Of every target, ours and the project's own."""
    if not settings:
        return dict.fromkeys(TARGETS, Package())
    reader = _Reader(settings, observe)
    shared = reader.values("package")
    names = dict.fromkeys([*TARGETS, *reader.table("targets")])
    packages = {name: Package(**shared | reader.target(name)) for name in names}
    if reader.problems:
        raise SpecError("", reader.problems)
    return packages


def switched_on(settings: Settings | None) -> list[str]:
    return [*DEFAULT_TARGETS, *(settings.table.get("targets", ()) if settings else ())]


class _Reader:
    def __init__(self, settings: Settings, observe: Observer) -> None:
        self.settings, self.observe = settings, observe
        self.problems: list[Problem] = []

    def report(self, path: tuple[str, ...], message: str) -> None:
        self.problems.append(Problem(self.settings.locate(path), message))

    def table(self, *path: str) -> dict[str, Any]:
        found = (self.table(*path[:-1]) if path[1:] else self.settings.table).get(path[-1], {})
        if isinstance(found, dict):
            return found
        self.report(path, f"{path[-1]}: write a table, {self.settings.heading(*path)}")
        return {}

    def target(self, name: str) -> dict[str, Any]:
        path = ("targets", name)
        is_own = "templates" in self.table(*path)
        if name in TARGETS:
            if is_own:
                self.report((*path, "templates"), f"{name} is built in; give yours another name")
        elif not is_own:
            hint = "for a target of your own, set `templates`"
            self.report(path, f"{unknown('target', name, TARGETS)} ({hint})")
        elif not _FOLDER.fullmatch(name) or portable(name) != name:
            rule = "use up to 64 of a-z, 0-9, - and _, and no name that Windows reserves"
            self.report(path, f"{quoted(name)} cannot name a target's folder; {rule}")
        return self.values(*path)

    def values(self, *path: str) -> dict[str, Any]:
        values = {}
        for key, value in self.table(*path).items():
            if key not in _KEYS:
                self.report((*path, key), unknown("key", key, _KEYS))
            elif key in _FOR_ONE_TARGET and path == ("package",):
                home = self.settings.heading("targets", "NAME")
                self.report((*path, key), f"{quoted(key)} belongs under {home}")
            else:
                try:
                    values[key] = self.value(key, value)
                except ValueError as error:
                    self.report((*path, key), f"{key}: {error}")
        return values

    def value(self, key: str, value: object) -> object:
        if key == "authors":
            authors = value if isinstance(value, list) else [value]
            return tuple(filter(None, map(_text, authors)))
        # Empty text takes back, for one target, what [package] says.
        if not (text := _text(value)):
            if key == "templates":
                raise ValueError("it is empty")
            return None
        if key == "repository" and not _WEB_PAGE.match(text):
            raise ValueError("write the address of its web page: https://, with no user or token")
        if key not in _PATHS:
            return text
        kind, exists = _PATHS[key]
        path = self.settings.file.parent / os.path.expanduser(text)
        if not self.observe(partial(exists, path)):
            raise ValueError(f"there is no {kind} {quoted(path.as_posix())}")
        return path


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("write text in quotes")
    if "\0" in value:
        raise ValueError("it holds a null character")
    return value if value.strip() else ""
