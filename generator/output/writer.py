"""Brings an output folder in line with rendered files, and leaves users' own files alone.

`plan` compares the rendered files with the folder, and raises if anything stands in the way. It
only reads, so `--check` stops there. `apply` then writes and deletes. A manifest in the folder
lists the generated files, and no other file is ever replaced or deleted.
"""

import os
import posixpath
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import WiresmithError, printable
from .manifest import INSIDE, MANIFEST, Manifest

_TEMPORARY = re.compile(r"\.wiresmith-[0-9a-f]{16}\.tmp")


@dataclass
class Plan:
    """What one target's folder needs. Paths are relative to it."""

    folder: Path
    files: dict[str, bytes]
    new: Manifest
    old: Manifest | None
    missing: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    left_over: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    """Those of the stale and left-over files that are not as they were generated."""
    abandoned: list[str] = field(default_factory=list)
    """The temporary files of a run that was killed."""

    def findings(self) -> list[tuple[Path, str]]:
        states = {"missing": self.missing, "stale": self.stale, "left over": self.left_over}
        notes = dict.fromkeys(self.edited, ", and edited since it was generated")
        return sorted(
            (self.folder / path, state + notes.get(path, ""))
            for state, paths in states.items()
            for path in paths
        )


def plan(out: Path, rendered: Mapping[str, Mapping[str, str]], protocol: str = "") -> list[Plan]:
    obstacles: list[str] = []
    plans = [
        _plan_folder(out / target, texts, protocol, obstacles) for target, texts in rendered.items()
    ]
    stop_at(obstacles)
    return plans


def apply(plans: Sequence[Plan]) -> None:
    stop_at(_read_only_folders(plans))
    for each in plans:
        to_write = [path for path in each.missing + each.stale if path != MANIFEST]
        manifest = each.folder / MANIFEST
        # Listed before they are written, so that an interrupted run leaves no file unlisted.
        if to_write:
            write_atomically(manifest, each.new.including(each.old or Manifest()).encode())
        for path in each.abandoned + each.left_over:
            _remove(each.folder, path)
        for path in to_write:
            write_atomically(each.folder / path, each.files[path])
        if not manifest.is_file() or _read(manifest) != each.files[MANIFEST]:
            write_atomically(manifest, each.files[MANIFEST])


def stop_at(obstacles: Iterable[str]) -> None:
    if lines := dict.fromkeys(map(printable, obstacles)):
        raise WiresmithError("\n".join([*lines, "nothing was written"]))


def _read_only_folders(plans: Iterable[Plan]) -> Iterator[str]:
    """Checked before the first write, so that no run updates only some targets."""
    for each in plans:
        changed = [path for path, _ in each.findings()]
        if changed:
            changed.append(each.folder / MANIFEST)
        for parent in dict.fromkeys(path.parent for path in changed):
            folder = next(filter(os.path.isdir, (parent, *parent.parents)), parent)
            if not os.access(folder, os.W_OK | os.X_OK):
                yield f"{folder}: this folder is read-only"


def _plan_folder(
    folder: Path, texts: Mapping[str, str], protocol: str, obstacles: list[str]
) -> Plan:
    files = {path: _with_lf(text.encode()) for path, text in sorted(texts.items())}
    new = Manifest.of(protocol, files)
    old = Manifest.parse(_read(folder / MANIFEST)) if _is_plain_file(folder / MANIFEST) else None
    result = Plan(folder, {**files, MANIFEST: new.encode()}, new, old)
    ours = set(old.digests if old else ())
    result.abandoned = list(_abandoned(folder, ours))
    result.left_over = sorted(
        path
        for path in ours - result.files.keys()
        if not _barrier(folder, path) and _is_plain_file(folder / path)
    )
    leaving = {folder / path for path in result.left_over + result.abandoned}
    # Files in one folder share their barrier, so look for it once.
    one_file_in = {posixpath.dirname(path): path for path in result.files if INSIDE.fullmatch(path)}
    barriers = {parent: _barrier(folder, path) for parent, path in one_file_in.items()}
    for path, content in result.files.items():
        file = folder / path
        if not INSIDE.fullmatch(path):
            obstacles.append(f"{folder}: {path!r} cannot be the name of a file in this folder")
        elif (barrier := barriers[posixpath.dirname(path)]) and barrier not in leaving:
            kind = "a symbolic link" if barrier.is_symlink() else "a file"
            obstacles.append(f"{barrier}: {kind} stands where a folder must go; move it away")
        elif not os.path.lexists(file) or _is_leaving(file, leaving):
            result.missing.append(path)
        elif not _is_plain_file(file):
            obstacles.append(f"{file}: not a regular file, and one must go here; move it away")
        elif _read(file) == content:
            continue
        elif path in ours or path == MANIFEST:
            result.stale.append(path)
        else:
            obstacles.append(
                f"{file}: would be overwritten, but {MANIFEST} does not list it as generated; "
                "move or delete it"
            )
    if old:
        going = sorted(ours.intersection(result.stale + result.left_over))
        result.edited = [path for path in going if old.was_edited(path, _read(folder / path))]
    return result


def _abandoned(folder: Path, ours: Iterable[str]) -> Iterator[str]:
    """A file is listed before it is written, so only the folders of listed files can hold any."""
    for parent in map(Path, {posixpath.dirname(path) for path in (*ours, MANIFEST)}):
        if os.path.isdir(folder / parent) and not _barrier(folder, str(parent / MANIFEST)):
            for name in filter(_TEMPORARY.fullmatch, os.listdir(folder / parent)):
                yield (parent / name).as_posix()


def _barrier(folder: Path, path: str) -> Path | None:
    """The first step towards `path` that is no real folder. A link could lead out of the output."""
    for parent in reversed(Path(path).parents):
        step = folder / parent
        if os.path.islink(step) or (os.path.exists(step) and not os.path.isdir(step)):
            return step
    return None


def _is_plain_file(file: Path) -> bool:
    return os.path.isfile(file) and not os.path.islink(file)


def _is_leaving(place: Path, leaving: set[Path]) -> bool:
    """Whether removing the left-over files frees this place.

    It may be a folder of them, or one of them under another name where case does not count.
    """
    if not leaving or place.is_symlink():
        return False
    if place.is_dir():
        inside = {each for each in place.rglob("*") if not each.is_dir() or each.is_symlink()}
        return bool(inside) and inside <= leaving
    name = place.name.casefold()
    return any(each.name.casefold() == name and each.samefile(place) for each in leaving)


def _read(file: Path) -> bytes:
    """Git may check text out with CRLF, which is no reason to call it stale or edited."""
    return _with_lf(file.read_bytes())


def _with_lf(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n")


def write_atomically(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    # Not from tempfile, whose files only their owner can read.
    temporary = file.with_name(f".wiresmith-{os.urandom(8).hex()}.tmp")
    try:
        temporary.write_bytes(content)
        temporary.replace(file)
    except OSError as error:
        raise WiresmithError(f"{printable(file)}: {error.strerror}") from error
    finally:
        temporary.unlink(missing_ok=True)


def _remove(folder: Path, path: str) -> None:
    (folder / path).unlink(missing_ok=True)
    for parent in Path(path).parents[:-1]:
        remaining = list((folder / parent).iterdir())
        if any(each.name != "__pycache__" or each.is_symlink() for each in remaining):
            return
        shutil.rmtree(folder / parent)
