"""Changes to the settings that a reviewer should hear of: looser ones, and renamed packages."""

import json
import posixpath
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from .git import Git

_LOOSER_WITH_MORE = ("allow", "ignore", "ignore-party")
_LOOSER_WITH_LESS = ("deny", "deny-code-breaks", "check-version", "tags", "spec")
# Left out, these choose every channel or the usual baselines. So a first value is looser too.
_CHOICES = ("against", "channel", "events", "commands", "swap")
_DEFAULTS = {"tags": "v*", "spec": "spec"}


def file_at(git: Git, commit: str, file: Path) -> bytes | None:
    """`file` is a path from git's folder. None if the commit lacks it."""
    done = git.run("cat-file", "blob", f"{commit}:./{file.as_posix()}")
    return None if done.returncode else done.stdout


def loosened(was: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    """Takes the settings of `breaking` as TOML has them, and describes each that is looser."""
    for key in (*_LOOSER_WITH_MORE, *_LOOSER_WITH_LESS, *_CHOICES):
        old, new = _values(was, key), _values(now, key)
        if key in _LOOSER_WITH_MORE:
            looser = bool(new - old)
        elif key == "tags":
            looser = not all(any(fnmatchcase(each, wider) for wider in new) for each in old)
        else:
            looser = bool(old - new or (key in _CHOICES and new and not old))
        if looser:
            yield f"{key} was {_shown(was, key)}, and is {_shown(now, key)}"


def dropped(was: Mapping[str, Any], now: Mapping[str, Any], key: str) -> list[str]:
    """The values of a setting that are no longer there."""
    return [each for each in _texts(was, key) if each not in _texts(now, key)]


def renamed_packages(was: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    """These are no findings: nobody gets a package of another name as an upgrade."""
    olds, news = _tables(was.get("targets")), _tables(now.get("targets"))
    for target in sorted(olds.keys() | news.keys()):
        old, new = olds.get(target, {}), news.get(target, {})
        if old.get("name") != new.get("name"):
            yield f"targets.{target}.name was {_shown(old, 'name')}, and is {_shown(new, 'name')}"


def _tables(value: object) -> dict[str, dict[str, Any]]:
    """Only `generate` checks these settings, so they may hold anything."""
    entries = value.items() if isinstance(value, dict) else ()
    return {key: each for key, each in entries if isinstance(each, dict)}


def _texts(settings: Mapping[str, Any], key: str) -> list[str]:
    value = settings.get(key, _DEFAULTS.get(key))
    return [str(each) for each in (value if isinstance(value, list) else [value]) if each]


def _values(settings: Mapping[str, Any], key: str) -> set[str]:
    texts = _texts(settings, key)
    if key in ("allow", "deny"):
        return {rule.strip() for text in texts for rule in text.split(",")}
    return set(map(posixpath.normpath, texts))


def _shown(settings: Mapping[str, Any], key: str) -> str:
    return json.dumps(settings[key], default=str) if key in settings else "not set"
