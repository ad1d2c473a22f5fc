"""Where each page, message and shape stands in the docs, and links to there."""

import posixpath
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import quote

from ... import markdown
from ...casing import composed
from ...model.spec import DIRECTIONS, Direction, Message, Page, Shape, Spec
from ...model.types import ObjectType, references

INDEX = "README.md"


def _distinct(wanted: dict[str, str]) -> dict[str, str]:
    """Names that would clash, if only by case, each gain a mark made from their own key."""
    counts = Counter(name.casefold() for name in wanted.values())
    return {
        key: name if counts[name.casefold()] == 1 else f"{name}-{zlib.crc32(key.encode()):08x}"
        for key, name in wanted.items()
    }


def _stem(file: str) -> str:
    name = posixpath.splitext(composed(file))[0]
    # `\w` leaves out the marks that are the vowels of scripts such as Devanagari and Thai.
    marks = "".join(c for c in name if unicodedata.category(c).startswith("M"))
    stem = re.sub(rf"[^\w{marks}/-]+", "-", name)
    # GitHub and MkDocs take a page of either name for its folder's index.
    return f"{stem}-page" if posixpath.basename(stem).lower() in ("readme", "index") else stem


def _hosts(spec: Spec, page: Page) -> Iterator[tuple[Shape, tuple[Direction, str]]]:
    """A shape is described under the message that declares it, or that alone carries it."""
    here = {(message.direction, message.type) for message in page.messages}
    for shape in page.shapes:
        carriers = [(each.direction, each.type) for each in spec.carried_by[shape.name]]
        if shape.declared_by:
            yield shape, shape.declared_by
        elif len(carriers) == 1 and carriers[0] in here:
            yield shape, carriers[0]


class Site:
    """Anchors read `event.call.started`. A heading's own slug never has a dot, so none clashes."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        stems = _distinct({page.file: _stem(page.file) for page in spec.pages})
        self.paths = {file: f"{stem}.md" for file, stem in stems.items()}
        self.homes = {f"envelope.{direction}": INDEX for direction in DIRECTIONS}
        self.hosts = {shape.name: host for page in spec.pages for shape, host in _hosts(spec, page)}
        for page in spec.pages:
            keys = [f"{message.direction}.{message.type}" for message in page.messages]
            keys += [f"shape.{shape.name}" for shape in self.apart(page)]
            self.homes.update(dict.fromkeys(keys, self.paths[page.file]))
        self.anchors = _distinct({key: re.sub(r"[^\w.-]", "-", key.lower()) for key in self.homes})
        self.in_envelope = {
            direction: set(references(ObjectType(fields)))
            for direction, fields in spec.envelopes.items()
        }
        self.returned_by: dict[str, list[str]] = {}
        for command in spec.messages["command"].values():
            for name in dict.fromkeys(references(command.returns) if command.returns else ()):
                self.returned_by.setdefault(name, []).append(command.type)

    def apart(self, page: Page) -> list[Shape]:
        """The shapes that have a section of their own."""
        return [shape for shape in page.shapes if shape.name not in self.hosts]

    def anchor(self, kind: str, name: str) -> str:
        return f'<a id="{self.anchors[f"{kind}.{name}"]}"></a>'


@dataclass(frozen=True)
class Links:
    """Links as written on the page at `here`."""

    site: Site
    here: str

    def index(self, label: str) -> str:
        return f"[{label}]({self._path(INDEX)})"

    def page(self, page: Page) -> str:
        return f"[{markdown.inline(page.title)}]({self._path(self.site.paths[page.file])})"

    def envelope(self, direction: Direction) -> str:
        return self._link(f"{direction} envelope", "envelope", direction)

    def message(self, direction: Direction, type_: str) -> str:
        return self._link(markdown.code(type_), direction, type_)

    def messages(self, messages: Iterable[Message]) -> str:
        return ", ".join(self.message(each.direction, each.type) for each in messages)

    def lands_as(self, command: Message) -> str:
        return ", ".join(self.message("event", type_) for type_ in command.lands_as)

    def shape(self, name: str) -> str:
        kind, key = self.site.hosts.get(name) or ("shape", name)
        return self._link(markdown.code(name), kind, key)

    def users(self, name: str) -> str:
        """Whatever names this shape, apart from the message that it is described under."""
        spec, hosts = self.site.spec, self.site.hosts
        carriers = [(each.direction, each.type) for each in spec.carried_by[name]]
        found = [self._user(*each) for each in carriers if each != hosts.get(name)]
        for user in spec.used_by[name]:
            message = hosts.get(user)
            found.append(self._user(*message) if message else self.shape(user))
        found += [self._user("command", each) for each in self.site.returned_by.get(name, ())]
        found += [self.envelope(each) for each in DIRECTIONS if name in self.site.in_envelope[each]]
        return ", ".join(dict.fromkeys(found))

    def _user(self, direction: Direction, type_: str) -> str:
        in_both = all(type_ in messages for messages in self.site.spec.messages.values())
        return self.message(direction, type_) + (f" ({direction})" if in_both else "")

    def _link(self, label: str, kind: str, name: str) -> str:
        key = f"{kind}.{name}"
        home = self.site.homes[key]
        path = "" if home == self.here else self._path(home)
        return f"[{label}]({path}#{quote(self.site.anchors[key])})"

    def _path(self, target: str) -> str:
        # Rooted, so that the working directory plays no part.
        return quote(posixpath.relpath(f"/{target}", posixpath.dirname(f"/{self.here}")))
