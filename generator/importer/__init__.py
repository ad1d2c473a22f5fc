"""AsyncAPI, OpenAPI and JSON Schema documents, turned into the spec language.

JSON Schema can say more than a spec, and says nothing of tags, envelopes or replies. So the
importer translates what it can, guesses the layout of frames, and lists all that it changed. It has
three stages, each a folder:

1. `read` opens the files, follows `$ref`, and lists the messages. Each has a direction and the
   schema of its whole frame. Every value knows its `Place` in the source.
2. `convert` fills in a `Draft`. Its `types` turn each schema into one of the model's types. Its
   `protocol` splits frames into tag, envelope and payload, and finds the replies. Our own outputs
   state those, so for them nothing is guessed.
3. `write` names the shapes and prints the YAML, noting the place that each line is from.

The ordinary loader then loads that YAML. So an import is a spec like any other, and an error in it
points into the source.

Where the spec cannot say what the document does, the type is widened, and the user gets a notice.
Only a likely slip is narrowed, such as a tag that is not required or a schema with no `type`, and
that gets a notice too. `unchecked` marks both kinds of part for `breaking`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import Position, Problem, SpecError, quoted
from ..loader import load_sources
from ..model.spec import Spec
from .convert.protocol.inference import infer_protocol
from .convert.protocol.own_outputs import added_by_hand, own_outputs, restore_protocol
from .convert.types.converter import Converter
from .convert.types.cycles import loosen_cycles
from .draft import Draft, DraftMessage
from .read.documents import ChannelClash, Notices, Place, Read
from .read.formats import read_source
from .write.printer import Printed, print_spec

_NO_SPEC = "a channel with no message to import gets no spec; give it to --channel to see why"


@dataclass(frozen=True)
class Imported:
    spec: Spec
    """What `files` load as. Its positions point into them."""
    found: Notices
    printed: Printed
    root: Place
    channels: Sequence[str]
    """Those that hold its messages, each as `--channel` takes it."""
    messages: Sequence[DraftMessage]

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
    allow_refs: Sequence[Path] = (),
) -> Imported:
    """`read` gives the bytes of `file`, and of each file that it refers to."""
    notices = Notices()
    source = read_source(
        file,
        read,
        notices,
        events=events,
        commands=commands,
        channel=channel,
        swap=swap,
        allow_refs=allow_refs,
    )
    one_of_several = channel is not None and len([*source.place["channels"].items()]) > 1
    if not (swap or one_of_several) and (roots := own_outputs(source, [*events, *commands])):
        draft = Draft(source.place, added_by_hand(notices))
        restore_protocol(roots, Converter(draft, source.dialect, roots))
    else:
        draft = Draft(source.place, notices)
        infer_protocol(source, Converter(draft, source.dialect))
    loosen_cycles(draft)
    printed = print_spec(draft)
    try:
        spec = load_sources({name: text.encode() for name, text in printed.files.items()}, "")
    except SpecError as error:
        problems = (
            Problem((_place_of(printed, each.position) or source.place).position, each.message)
            for each in error.problems
        )
        raise SpecError("", problems) from error
    channels = dict.fromkeys(name for each in source.messages for name in each.channels)
    return Imported(spec, draft.notices, printed, source.place, list(channels), draft.messages)


def import_channels(file: str, read: Read, **options: Any) -> dict[str | None, Imported]:
    """The whole document under the key None, or each channel by its name if they clash."""
    try:
        return {None: import_document(file, read, **options)}
    except ChannelClash as clash:
        names = clash.channels
    found: dict[str | None, Imported] = {
        name: import_document(file, read, **{**options, "channel": name}) for name in names
    }
    first = found[names[0]]
    for name, place in first.root["channels"].items():
        if name not in found and not name.startswith("x-"):
            first.found.widened(place, f"the channel {quoted(name)} is left out", _NO_SPEC)
    return found


def _place_of(printed: Printed, position: Position) -> Place | None:
    return printed.places.get(position.file, {}).get(position.line)
