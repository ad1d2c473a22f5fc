"""Remembers slow, pure steps between runs, so that an edit pays only for what it changed."""

import os
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from ..errors import WiresmithError
from .writer import write_atomically

MAX_ENTRIES = 4000


def lookup(tool: str, inputs: str) -> str | None:
    """What was stored for these inputs by this version of the library `tool`, if anything.

    `inputs` must hold everything else that decides the result. Each entry starts with a checksum
    of its key and content, so one that is damaged or misplaced counts as missing.
    """
    entry = _entry(tool, inputs)
    with suppress(OSError):
        checksum, _, content = entry.read_bytes().partition(b"\n")
        if checksum == _checksum(entry.name, content):
            return content.decode()
    return None


def store(tool: str, inputs: str, text: str) -> None:
    entry = _entry(tool, inputs)
    # A read-only or full disk must not stop a run.
    with suppress(OSError, WiresmithError):
        write_atomically(entry, _checksum(entry.name, text.encode()) + b"\n" + text.encode())
        _evict(entry.parent)


def _entry(tool: str, inputs: str) -> Path:
    key = sha256(f"{tool} {tool_version(tool)}\n{inputs}".encode()).hexdigest()
    return cache_folder() / "steps" / key


tool_version = cache(version)


def cache_folder() -> Path:
    chosen = os.environ.get("WIRESMITH_CACHE_DIR")
    return Path(chosen) if chosen else user_cache_path("wiresmith")


def _checksum(key: str, content: bytes) -> bytes:
    return sha256(key.encode() + content).hexdigest().encode()


@cache
def _evict(folder: Path) -> None:
    """Once in a run, drops the oldest files past the limit, temporary ones included."""
    entries = [*folder.glob("[0-9a-f]" * 64), *folder.glob(".wiresmith-*.tmp")]
    for entry in sorted(entries, key=os.path.getmtime, reverse=True)[MAX_ENTRIES:]:
        entry.unlink()
