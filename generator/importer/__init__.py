"""AsyncAPI, OpenAPI and JSON Schema documents, turned into the spec language.

An import has five stages:

1. `parsing` and `documents` read the files into values that know their position and follow `$ref`.
2. `formats` picks `asyncapi` or `pointers`, which lists the messages as a `Source`.
3. `schemas` converts each message's JSON Schema to a `Definition`, the draft of a type.
4. `drafting` infers the frame layout and the replies. For our own outputs, `restoring` reads them.
5. `printing` writes the YAML, and the ordinary loader checks it.

Where the spec cannot say what the document does, the type is widened and a notice is recorded.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..errors import Position, Problem, SpecError
from ..loader import load_sources
from ..model.spec import Spec
from .convert.protocol.inference import draft_spec
from .convert.protocol.own_outputs import own_outputs, restore
from .convert.types.converter import Converter
from .convert.types.cycles import loosen_endless
from .read.documents import Notices, Place, Read
from .read.formats import read_source
from .write.printer import Printed, print_spec


@dataclass(frozen=True)
class Imported:
    spec: Spec
    """What `files` load as. Its positions point into them."""
    found: Notices
    printed: Printed
    root: Place

    @property
    def files(self) -> Mapping[str, str]:
        """The spec's files, by their paths inside its folder."""
        return self.printed.files

    @property
    def notices(self) -> list[Problem]:
        """What was widened, mended or left out, each at its place in the source."""
        return sorted({each.problem for each in self.found})

    @property
    def widened(self) -> list[Place]:
        return [each.place for each in self.found if each.kind == "widened"]

    def place_of(self, position: Position) -> Place | None:
        return _place_of(self.printed, position)

    def source_of(self, position: Position) -> Position:
        """For a position in `files`, the place in the source that it came from."""
        return (self.place_of(position) or self.root).position


def import_document(
    file: str,
    read: Read,
    *,
    events: Sequence[str] = (),
    commands: Sequence[str] = (),
    channel: str | None = None,
    swap: bool = False,
) -> Imported:
    """`read` gives the bytes of `file`, and of each file that it refers to."""
    notices = Notices()
    source = read_source(
        file, read, notices, events=events, commands=commands, channel=channel, swap=swap
    )
    if not swap and (roots := own_outputs(source, [*events, *commands])):
        # What the readers took for a mistake, such as a frame that is a string, is meant there.
        notices = Notices()
        draft = restore(roots, Converter(source, notices), notices)
    else:
        draft = draft_spec(source, Converter(source, notices), notices)
    loosen_endless(draft, notices)
    printed = print_spec(draft)
    try:
        spec = load_sources({name: text.encode() for name, text in printed.files.items()}, "")
    except SpecError as error:
        problems = (
            Problem((_place_of(printed, each.position) or source.place).position, each.message)
            for each in error.problems
        )
        raise SpecError("", problems) from error
    return Imported(spec, notices, printed, source.place)


def _place_of(printed: Printed, position: Position) -> Place | None:
    return printed.places.get(position.file, {}).get(position.line)
