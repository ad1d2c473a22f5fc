"""Where each page, message and shape stands in the docs, and links to there."""

import posixpath
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Literal
from urllib.parse import quote

from ... import markdown
from ...casing import composed, portable
from ...model.exchanges import Exchange
from ...model.spec import DIRECTIONS, BinaryMessage, Direction, Message, Page, Shape, Spec, opposite
from ...model.types import EnumType, Field, ObjectType, Ref, Type, parts, references
from .conversations import shown_in
from .refusals import refusals

INDEX = "README.md"


def _distinct(wanted: dict[str, str]) -> dict[str, str]:
    """Names that would clash, if only by case, each gain a mark made from their own key."""
    counts = Counter(name.casefold() for name in wanted.values())
    return {
        key: name if counts[name.casefold()] == 1 else f"{name}-{zlib.crc32(key.encode()):08x}"
        for key, name in wanted.items()
    }


def _slugs(keys: Iterable[str]) -> dict[str, str]:
    return _distinct({key: re.sub(r"[^\w.-]", "-", key.lower()) for key in keys})


def _stem(file: str) -> str:
    name = posixpath.splitext(composed(file))[0]
    # `\w` leaves out the marks that are the vowels of scripts such as Devanagari and Thai.
    marks = "".join(c for c in name if unicodedata.category(c).startswith("M"))
    stem = portable(re.sub(rf"[^\w{marks}/-]+", "-", name))
    # GitHub and MkDocs take a page of either name for its folder's index.
    return f"{stem}-page" if posixpath.basename(stem).lower() in ("readme", "index") else stem


def _free_path(stem: str, suffix: str, stems: Iterable[str]) -> str:
    """For a page of our own, which gives way to a spec file of the same name."""
    taken = {each.casefold() for each in stems}
    while stem in taken:
        stem += suffix
    return f"{stem}.md"


def _has_content(page: Page) -> bool:
    return any((page.doc, page.messages, page.binary, page.shapes, page.conversations))


def _hosts(spec: Spec, page: Page) -> Iterator[tuple[Shape, tuple[Direction, str]]]:
    """A shape is described under the message that declares it, or that alone carries it."""
    here = set(_keys(page.messages))
    for shape in page.shapes:
        carriers = _keys(spec.carried_by[shape.name])
        if shape.declared_by:
            yield shape, shape.declared_by
        elif len(carriers) == 1 and carriers[0] in here:
            yield shape, carriers[0]


def _names_in(type_: Type) -> Iterator[str]:
    if isinstance(type_, EnumType):
        yield from (str(each.value) for each in type_.values)
    if isinstance(type_, ObjectType):
        yield from (field.name for field in type_.fields)
    for part in parts(type_):
        yield from _names_in(part)


def _keys(messages: Iterable[Message]) -> list[tuple[Direction, str]]:
    return [(message.direction, message.type) for message in messages]


class Site:
    """Anchors read `event.call.started`. A heading's own slug never has a dot, so none clashes."""

    def __init__(self, spec: Spec, for_site: bool = False) -> None:
        self.spec, self.for_site = spec, for_site
        self.pages = [page for page in spec.reading_order if _has_content(page)]
        stems = _distinct({page.file: _stem(page.file) for page in self.pages})
        self.paths = {file: f"{stem}.md" for file, stem in stems.items()}
        self.homes = {f"envelope.{direction}": INDEX for direction in DIRECTIONS}
        self.homes |= {f"connection.{part}": INDEX for part in ("parameters", "headers")}
        self.hosts = {shape.name: host for page in spec.pages for shape, host in _hosts(spec, page)}
        for page in self.pages:
            keys = [f"{message.direction}.{message.type}" for message in page.messages]
            keys += [f"{message.direction}.{message.type}" for message in page.binary]
            keys += [f"shape.{shape.name}" for shape in self.own_sections(page)]
            keys += [f"conversation.{each.name}" for each in page.conversations]
            self.homes.update(dict.fromkeys(keys, self.paths[page.file]))
        self.shown_in = shown_in(spec)
        self.refusals = refusals(spec)
        self.refusals_path = _free_path("refusals", "-codes", stems.values())
        self.has_clients = for_site and bool(spec.messages["command"])
        self.clients_path = _free_path("clients", "-setup", stems.values())
        self.homes.update({f"refusal.{code}": self.refusals_path for code in self.refusals})
        self.anchors = _slugs(self.homes)
        self.in_envelope = {
            direction: set(references(ObjectType(each.envelope + each.request_envelope)))
            for direction, each in spec.framings.items()
        }
        self.names_in = cache(lambda shape: frozenset(_names_in(spec.resolve(Ref(shape)))))
        self.returned_by: dict[str, list[tuple[Direction, str]]] = {}
        self.follows: dict[tuple[Direction, str], dict[str, list[Message]]] = {}
        """For a message, the requests that it follows, under the words for how."""
        for exchanges in spec.exchanges.values():
            for exchange in exchanges.values():
                self._note_exchange(exchange)

    def _note_exchange(self, exchange: Exchange) -> None:
        asking, answering = exchange.direction, opposite(exchange.direction)
        for name in dict.fromkeys(references(exchange.returns) if exchange.returns else ()):
            self.returned_by.setdefault(name, []).append((asking, exchange.request))
        for label, follow_up in (
            ("Answers", exchange.result),
            ("In the stream of", exchange.item),
            ("Ends the stream of", exchange.end),
        ):
            # The message that carries every result would list every request.
            if follow_up and follow_up.message not in self.spec.reply_types[answering]:
                lists = self.follows.setdefault((answering, follow_up.message), {})
                lists.setdefault(label, []).append(self.spec.messages[asking][exchange.request])

    def own_sections(self, page: Page) -> list[Shape]:
        """The shapes that have a section of their own."""
        return [shape for shape in page.shapes if shape.name not in self.hosts]

    def heading(self, level: int, text: str, kind: str, name: str) -> str:
        """On the site the anchor is the heading's own id, and so its share link."""
        anchor, line = self.anchors[f"{kind}.{name}"], f"{'#' * level} {text}"
        if self.for_site:
            # Emphasis is read before the id is.
            return line + " { #" + re.sub(r"(?<![^\W_])_|_(?![^\W_])", r"\\_", anchor) + " }"
        return f'<a id="{anchor}"></a>\n\n{line}'

    def field_labels(self, section: str, fields: Iterable[Field]) -> dict[str, str]:
        """Each name with its anchor. No section's has a colon, so none clashes."""
        labels = {}
        for name, slug in _slugs(field.name for field in fields).items():
            anchor, label = f"{self.anchors[section]}:{slug}", markdown.code(name)
            label = f"[{label}](#{quote(anchor, ':')})" if self.for_site else label
            labels[name] = f'<a id="{anchor}"></a>{label}'
        return labels


@dataclass(frozen=True)
class Links:
    """Links as written on the page at `here`."""

    site: Site
    here: str
    section: str = ""
    """A key of `Site.homes`."""
    local_names: frozenset[str] = frozenset()
    """The section's own fields and values, which a code span there more likely means."""

    def within(self, kind: Direction | Literal["shape"], name: str) -> "Links":
        spec = self.site.spec
        shape = name if kind == "shape" else spec.messages[kind][name].payload
        return replace(self, section=f"{kind}.{name}", local_names=self.site.names_in(shape))

    def named(self, name: str) -> str | None:
        """The link for a name in a doc. A command wins over an event, except in its own section."""
        if name in self.local_names:
            return None
        shape = ".".join(self.site.hosts.get(name) or ("shape", name))
        for key in (f"command.{name}", f"event.{name}", shape, f"refusal.{name}"):
            if key in self.site.homes and key != self.section:
                return self._href(key)
        return None

    def refusal(self, code: object) -> str:
        return self._link(markdown.code(str(code)), "refusal", str(code))

    def if_refused(self, request: Message) -> str:
        exchange = self.site.spec.exchanges[request.direction].get(request.type)
        refusal = exchange and exchange.refusal
        if not (refusal or request.refusals):
            return ""
        reply = self.message(opposite(request.direction), refusal.message) if refusal else ""
        codes = f"a {self.refusals('refusal code')}" if self.site.refusals else ""
        return f"{reply}, with {codes}" if reply and codes else reply or codes

    def refusals(self, label: str) -> str:
        return f"[{label}]({self._path(self.site.refusals_path)})"

    def clients(self, label: str) -> str:
        return f"[{label}]({self._path(self.site.clients_path)})"

    def index(self, label: str) -> str:
        return f"[{label}]({self._path(INDEX)})"

    def page(self, page: Page) -> str:
        return f"[{markdown.inline(page.title)}]({self._path(self.site.paths[page.file])})"

    def envelope(self, direction: Direction) -> str:
        return self._link(f"{direction} envelope", "envelope", direction)

    def message(self, direction: Direction, type_: str) -> str:
        return self._link(markdown.code(type_), direction, type_)

    def messages(self, messages: Iterable[Message | BinaryMessage]) -> str:
        return ", ".join(self.message(each.direction, each.type) for each in messages)

    def lands_as(self, command: Message) -> str:
        return ", ".join(self.message("event", type_) for type_ in command.lands_as)

    def conversations(self, message: Message) -> str:
        found = self.site.shown_in.get((message.direction, message.type), ())
        return ", ".join(
            self._link(markdown.inline(each.name), "conversation", each.name) for each in found
        )

    def shape(self, name: str) -> str:
        kind, key = self.site.hosts.get(name) or ("shape", name)
        return self._link(markdown.code(name), kind, key)

    def users(self, name: str) -> str:
        """Whatever names this shape, apart from the message that it is described under."""
        spec, hosts = self.site.spec, self.site.hosts
        carriers = _keys(spec.carried_by[name])
        found = [self._user(*each) for each in carriers if each != hosts.get(name)]
        for user in spec.used_by[name]:
            message = hosts.get(user)
            found.append(self._user(*message) if message else self.shape(user))
        found += [self._user(*each) for each in self.site.returned_by.get(name, ())]
        found += [self.envelope(each) for each in DIRECTIONS if name in self.site.in_envelope[each]]
        return ", ".join(dict.fromkeys(found))

    def _user(self, direction: Direction, type_: str) -> str:
        in_both = all(type_ in messages for messages in self.site.spec.messages.values())
        return self.message(direction, type_) + (f" ({direction})" if in_both else "")

    def _link(self, label: str, kind: str, name: str) -> str:
        return f"[{label}]({self._href(f'{kind}.{name}')})"

    def _href(self, key: str) -> str:
        home = self.site.homes[key]
        path = "" if home == self.here else self._path(home)
        return f"{path}#{quote(self.site.anchors[key])}"

    def _path(self, target: str) -> str:
        return _relative(target, posixpath.dirname(self.here))


@lru_cache(maxsize=4096)
def _relative(target: str, folder: str) -> str:
    # Rooted, so that the working directory plays no part.
    return quote(posixpath.relpath(f"/{target}", f"/{folder}"))
