"""Values that know where they stand, and `$ref` between them.

A reference is looked up among the `$id`s and anchors of the files read so far, and otherwise is a
path from the file that holds it. Nothing is fetched. A document may be a stranger's, and what it
refers to ends up in the spec, so only visible JSON and YAML files are opened, and only in its own
folder and those that the user allows.
"""

from __future__ import annotations

import os
import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote, urljoin, urlsplit

from ...errors import Position, Problem, SpecError, WiresmithError, printable, quoted
from .parsing import MAX_BYTES, JsonFile, Key, YamlFile, containers, parse

MAX_FILES = 10_000
SUFFIXES = (".json", ".yaml", ".yml")

WIDER = "the spec takes more than the document does; check these rules in your own code"
NARROWER = "the spec takes less than the document does; say so in the document if it is meant"
MENDED = "mended or left out; correct the document, or check the spec there"

Read = Callable[[str], bytes]
"""A file's bytes, from its path. Raises `OSError` or `WiresmithError`."""

JSON_SCHEMA = re.compile(r"application/(vnd\.aai\.asyncapi|vnd\.oai\.openapi|schema\+)", re.I)
"""The values of AsyncAPI's `schemaFormat` that are read."""

_MAX_STEPS_IN_A_KEY = 16
_INDEX = re.compile("0|[1-9][0-9]{0,9}")
# A document is imported again for each of its channels. No import changes a parsed value.
_parse_once = lru_cache(maxsize=4)(parse)


def read_file(path: str) -> bytes:
    """Stops just past the limit of size, which the parser then reports."""
    with open(path, "rb") as file:
        return file.read(MAX_BYTES + 1)


class DocumentError(SpecError):
    """One problem, at a place in a document."""

    def __init__(self, place: Place, text: str) -> None:
        super().__init__("", [Problem(place.position, text)])
        self.place, self.text = place, text


class ChannelClash(DocumentError):
    """One spec cannot hold all of these channels."""

    def __init__(self, place: Place, text: str, channels: Sequence[str]) -> None:
        listed = ", ".join(map(quoted, channels))
        super().__init__(place, f"{text}; choose one with --channel, from: {listed}")
        self.channels = channels


class Place:
    """A value in a document. Equal to another if the file and the path are."""

    __slots__ = ("_document", "parent", "path", "value")

    def __init__(
        self, document: _Document, value: Any, parent: Place | None = None, key: Key = ""
    ) -> None:
        self._document, self.value, self.parent = document, value, parent
        self.path: tuple[Key, ...] = () if parent is None else (*parent.path, key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Place) and (self.file, self.path) == (other.file, other.path)

    def __hash__(self) -> int:
        return hash((self.file, self.path))

    def __repr__(self) -> str:
        return f"{self.file}#{self.pointer}"

    def __contains__(self, key: Key) -> bool:
        if isinstance(self.value, list):
            return isinstance(key, int) and 0 <= key < len(self.value)
        return isinstance(self.value, dict) and key in self.value

    def __getitem__(self, key: Key) -> Place:
        """A member. If there is none, its value is None and its position is this one's."""
        return Place(self._document, self.value[key] if key in self else None, self, key)

    def __iter__(self) -> Iterator[Place]:
        """A list's items. Anything else has none."""
        return (self[i] for i in range(len(self.value) if isinstance(self.value, list) else 0))

    def holding(self, key: Key, value: Any) -> Place:
        """A member with another value, such as the JSON that its text spells."""
        return Place(self._document, value, self, key)

    def get(self, key: Key) -> Place | None:
        if key in self:
            return self[key]
        return None

    def items(self) -> Iterator[tuple[str, Place]]:
        """A mapping's entries. Anything else has none."""
        return ((key, self[key]) for key in (self.value if isinstance(self.value, dict) else ()))

    @property
    def file(self) -> str:
        return self._document.parsed.file

    @property
    def root(self) -> Place:
        return self._document.root

    @property
    def key(self) -> str:
        """The last step of its path, or nothing for a whole file."""
        return str(self.path[-1]) if self.path else ""

    @property
    def text(self) -> str:
        """The value if it is a string, and otherwise nothing."""
        return self.value if isinstance(self.value, str) else ""

    @property
    def pointer(self) -> str:
        """As in RFC 6901, without a `#`."""
        return "".join("/" + str(key).replace("~", "~0").replace("/", "~1") for key in self.path)

    @property
    def position(self) -> Position:
        """Its `file` is the path that the file was read by."""
        return self._document.parsed.position(self.path)

    def at(self, pointer: str) -> Place | None:
        """What a JSON pointer leads to from here."""
        place, steps = self, pointer.split("/")[1:]
        while steps:
            # Generators forget to escape a `/` in a key, so a step that names nothing goes on.
            for count in range(1, min(len(steps), _MAX_STEPS_IN_A_KEY) + 1):
                step = "/".join(steps[:count])
                key: Key = step.replace("~1", "/").replace("~0", "~")
                if isinstance(place.value, list) and _INDEX.fullmatch(step):
                    key = int(step)
                if key in place:
                    break
            else:
                return None
            place, steps = place[key], steps[count:]
        return place

    def referenced(self) -> Place:
        """One step along its `$ref`, or `DocumentError`."""
        reference = self["$ref"]
        if not isinstance(reference.value, str):
            hint = "; in YAML, quote one that starts with '#'" * (reference.value is None)
            raise DocumentError(reference, f"$ref must be text{hint}")
        target = self.resolve(reference.value, reference)
        # AsyncAPI 3 may wrap a schema to state its format.
        is_wrapper = "schema" in target and JSON_SCHEMA.match(target["schemaFormat"].text)
        return target["schema"] if is_wrapper else target

    def resolve(self, reference: str, blamed: Place | None = None) -> Place:
        """What a reference would mean if it stood here, or `DocumentError`."""
        return self._document.documents.resolve(self, reference, blamed or self)

    def followed(self) -> Place:
        """The end of its chain of `$ref`s, whatever stands beside them, or `DocumentError`."""
        place, seen = self, set()
        while "$ref" in place:
            if place in seen:
                raise DocumentError(self["$ref"], "this $ref leads in a circle, and to no value")
            seen.add(place)
            place = place.referenced()
        return place


@dataclass(frozen=True)
class Notice:
    kind: Literal["widened", "mistake"]
    place: Place
    text: str
    cause: str
    """The heading of all notices like it: "what happened; what to do". It names no one place."""

    @property
    def problem(self) -> Problem:
        return Problem(self.place.position, self.text)


class Notices:
    """What the user must hear of: each thing once, in the order in which it was found."""

    def __init__(self) -> None:
        self._found: dict[Notice, None] = {}

    def widened(self, place: Place, text: str, cause: str = WIDER) -> None:
        """The spec takes values here that the document does not."""
        self._found[Notice("widened", place, text, cause)] = None

    def mistake(self, place: Place, text: str, cause: str = MENDED) -> None:
        """The document is wrong here, or holds something that is left out."""
        self._found[Notice("mistake", place, text, cause)] = None

    def __iter__(self) -> Iterator[Notice]:
        return iter(self._found)


class _Document:
    def __init__(self, documents: _Documents, parsed: JsonFile | YamlFile) -> None:
        self.documents, self.parsed = documents, parsed
        self.root = Place(self, parsed.value)
        self.uri = Path(os.path.abspath(parsed.file)).as_uri()
        self._id_key = "id" if "draft-04" in self.root["$schema"].text else "$id"

    def at(self, path: tuple[Key, ...]) -> Place:
        place = self.root
        for key in path:
            place = place[key]
        return place

    def resources(self, place: Place) -> list[tuple[str, Place]]:
        """The file, and each schema around a place that has an `$id`, with their addresses."""
        around = []
        outer: Place | None = place
        while outer is not None:
            if self._id_key in outer and outer[self._id_key].text.partition("#")[0]:
                around.append(outer)
            outer = outer.parent
        found = [(self.uri, self.root)]
        for each in reversed(around):
            found.append((_joined(found[-1][0], each[self._id_key].text.partition("#")[0]), each))
        return found

    @cached_property
    def named(self) -> dict[str, Place]:
        """By address, with `#name` for an anchor. Built only when a reference needs it."""
        found: dict[str, Place] = {}
        keys = (self._id_key, "$anchor", "$dynamicAnchor")
        for path, value in containers(self.root.value):
            if isinstance(value, dict) and not value.keys().isdisjoint(keys):
                place = self.at(path)
                uri, resource = self.resources(place)[-1]
                found.setdefault(uri, resource)
                id_, *anchors = (place[key].text for key in keys)
                for anchor in filter(None, (id_.partition("#")[2], *anchors)):
                    found.setdefault(f"{uri}#{anchor}", place)
        return found


class _Outside(Exception):
    """A file is in no folder that may be read."""


class _Documents:
    """The files of one import."""

    def __init__(self, read: Read, notices: Notices, first: str, allowed: Sequence[Path]) -> None:
        self._read, self._notices = read, notices
        self._files: dict[str, _Document] = {}
        self._named: dict[str, Place] = {}
        self._unindexed: list[_Document] = []
        self._bytes_left = MAX_BYTES
        self._folders = [Path(first).resolve().parent, Path(first).parent.resolve()]
        self._folders += (each.resolve() for each in allowed)

    def add(self, file: str, content: bytes) -> Place:
        self._bytes_left -= len(content)
        document = _Document(self, _parse_once(file, content))
        self._files[os.path.abspath(file)] = document
        self._unindexed.append(document)
        for path in document.parsed.repeated_keys:
            text = f"the key {quoted(str(path[-1]))} is written twice; only the last one counts"
            self._notices.mistake(document.at(path), text)
        return document.root

    def resolve(self, place: Place, reference: str, blamed: Place) -> Place:
        address, _, fragment = reference.partition("#")
        resources = place._document.resources(place)
        if address:
            starts = [self._resource(_joined(resources[-1][0], address), address, blamed)]
        else:
            # Many documents give a schema an `$id` and still point from the top of the file.
            starts = [each for _, each in reversed(resources)]
        for start in starts:
            if fragment[:1] in ("", "/"):
                found = start.at(unquote(fragment)) or start.at(fragment)
            else:
                uri = start._document.resources(start)[-1][0]
                found = start._document.named.get(f"{uri}#{unquote(fragment)}")
            if found is not None:
                return found
        raise DocumentError(blamed, f"{quoted(reference)} points at nothing")

    def _resource(self, uri: str, address: str, blamed: Place) -> Place:
        while self._unindexed:
            for name, place in self._unindexed.pop().named.items():
                self._named.setdefault(name, place)
        if uri in self._named:
            return self._named[uri]
        # Files that are published in one folder are also kept in one.
        published = blamed._document.resources(blamed.root)[-1][0].rpartition("/")[0] + "/"
        if "://" in published and address.startswith(published):
            address = address.removeprefix(published)
        if re.match(r"[A-Za-z][\w+.-]*:|[/\\]", unquote(address)):
            text = f"{quoted(address)} is not fetched; refer to a copy by a relative path"
            raise DocumentError(blamed, text)
        file = posixpath.normpath(posixpath.join(posixpath.dirname(blamed.file), unquote(address)))
        if known := self._files.get(os.path.abspath(file)):
            return known.root
        try:
            if reason := self._refusal(file):
                raise WiresmithError(reason)
            content = self._read(file)
        except _Outside:
            # Not a `DocumentError`, which is a notice: the file's changes would pass unseen.
            flag = f"--allow-refs {shlex.quote(os.path.relpath(Path(file).resolve().parent))}"
            text = f"{quoted(file)} is outside the document's folder; to read it, give {flag}"
            raise SpecError("", [Problem(blamed.position, text)]) from None
        except (OSError, ValueError, RuntimeError, WiresmithError) as error:
            reason = getattr(error, "strerror", None) or str(error)
            raise DocumentError(blamed, f"cannot read {quoted(file)}: {reason}") from error
        if len(self._files) >= MAX_FILES or len(content) > self._bytes_left:
            limit = f"{MAX_FILES:,} files or {MAX_BYTES >> 20} MiB"
            text = f"with {quoted(file)}, the document is over the limit of {limit}"
            raise SpecError("", [Problem(blamed.position, text)])
        return self.add(file, content)

    def _refusal(self, file: str) -> str:
        real = Path(file).resolve()
        if real.suffix.lower() not in SUFFIXES:
            return "a $ref is followed only to .json, .yaml and .yml files"
        inside = [real.relative_to(each) for each in self._folders if real.is_relative_to(each)]
        if not inside:
            raise _Outside
        if all(any(part.startswith(".") for part in each.parts) for each in inside):
            return "a $ref is not followed to hidden files or folders"
        return "it is not a regular file" if real.exists() and not real.is_file() else ""


def open_document(file: str, read: Read, notices: Notices, allowed: Sequence[Path] = ()) -> Place:
    """The top of a file, from which references lead to the others."""
    try:
        content = read(file)
    except OSError as error:
        raise WiresmithError(f"cannot read '{printable(file)}': {error.strerror}") from error
    return _Documents(read, notices, file, allowed).add(file, content)


def _joined(base: str, address: str) -> str:
    try:
        return address if urlsplit(address).scheme else urljoin(base, address)
    except ValueError:
        return address
