"""What only AsyncAPI states: the connection, binary messages, and answers that repeat an id."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....casing import readable_case
from ....errors import quoted
from ....loader.resolve.connection import SET_BY_THE_HANDSHAKE, TOKEN, Scalar
from ....model.types import AnyType, Field, NumberType, StringType
from ....targets.extensions import filled
from ...draft import DEPRECATED, NOWHERE, Draft, DraftMessage, DraftShape
from ...read.channels import NOT_CARRIED
from ...read.documents import Place
from ...read.sources import Source, SourceMessage, tidy
from ..types.converter import Converter
from .message_types import words
from .messages import Candidate, file_of

_IN_PAYLOAD = re.compile(r"\$message\.payload#((?:/[^/.~]+)+)")


def add_connection(source: Source, converter: Converter) -> None:
    draft = converter.draft
    draft.messages += [_binary(each, draft) for each in source.binary]
    if not (stated := source.connection):
        return
    settings = filled(address=stated.address)
    parameters, headers = {}, {}
    for name, schema in stated.parameters.items():
        shape = _as_text(converter.convert(schema), schema)
        parameters[name] = Field(name, shape.ref, NOWHERE, "default" in shape.keys)
    for field, place in _fields(stated.query, converter):
        if field.name and field.name.isprintable() and field.name not in parameters:
            parameters[field.name] = field
        else:
            _not_carried(draft, place, f"the query parameter {quoted(field.name)}")
    for field, place in _fields(stated.headers, converter):
        name, values = field.name.lower(), list(draft.shapes[field.type].resolved.listed_values)
        only = str(values[0]) if len(values) == 1 else ""
        if name == "sec-websocket-protocol" and TOKEN.fullmatch(only):
            settings["subprotocol"] = only
        elif (
            TOKEN.fullmatch(name)
            and not SET_BY_THE_HANDSHAKE.fullmatch(name)
            and name not in headers
        ):
            headers[name] = field
        else:
            _not_carried(draft, place, f"the header {quoted(field.name)}")
    draft.protocol |= filled(connection=settings)
    draft.connection_place = stated.place
    draft.connection = filled(parameters=(*parameters.values(),), headers=(*headers.values(),))


def _fields(schema: Place | None, converter: Converter) -> Iterator[tuple[Field, Place]]:
    """Each with the place that a notice about it would have."""
    if schema is None:
        return
    whole = converter.convert(schema)
    if not whole.object or whole.exactly_one_of or whole.resolved.closed:
        _not_carried(whole.draft, schema, f"what {quoted(schema.key)} says of its keys as a whole")
    for field in whole.fields.values():
        shape = whole.draft.shapes[field.type]
        yield replace(field, type=_as_text(shape, shape.place or schema).ref), schema


def _as_text(shape: DraftShape, schema: Place) -> DraftShape:
    """Parameters and headers travel as text, so what is no scalar is any string."""
    if all(isinstance(each.type, Scalar) for each in shape.alternatives):
        return shape
    text = DraftShape(shape.draft, StringType(), schema, doc=shape.doc)
    if shape.resolved.type != AnyType():
        text.widen(schema, "a parameter or header holds one plain value; any text is taken")
    return text


def _binary(message: SourceMessage, draft: Draft) -> DraftMessage:
    type_ = words(message.name)[:100] or "binary"
    taken = {readable_case(each.type).lower() for each in draft.messages}
    while readable_case(type_).lower() in taken:
        type_ += "_bytes"
    keys = filled(binary=True, deprecated=message.deprecated and DEPRECATED)
    file = file_of(message.group, message.direction)
    return DraftMessage(message.direction, type_, message.place, file, tidy(message.doc), keys=keys)


def add_answers(candidates: Sequence[Candidate], draft: Draft) -> None:
    """A message with one reply is `answered_by` it, if a `correlationId` is in both frames."""
    parts: dict[SourceMessage, list[Candidate]] = {}
    for each in candidates:
        parts.setdefault(each.source, []).append(each)
    used: set[SourceMessage] = set()
    for asked in candidates:
        source, message = asked.source, asked.draft
        answers = [each for reply in source.replies for each in parts.get(reply, ())]
        if not message or not source.channels:
            continue
        if message.returns:
            used |= {source, *source.replies}
        elif answered_by := _answered_by(parts[source], answers):
            message.keys.pop("lands_as", None)
            message.keys["answered_by"] = answered_by
            used |= {source, *source.replies}
        elif answers and source.direction == "event":
            types = sorted(each.draft.type for each in answers if each.draft)
            _not_carried(draft, source.place.holding("reply", types), "the reply to this event")
    for source in parts:
        if source.correlation and source not in used:
            _not_carried(draft, source.correlation, "this 'correlationId'")


def _answered_by(asked: Sequence[Candidate], answers: Sequence[Candidate]) -> dict[str, str]:
    if len({each.draft for each in answers}) != 1 or not (answer := answers[0]).draft:
        return {}
    request_id = _id_path(asked[0].source)
    id_ = _id_path(answer.source) if answer.source.correlation else request_id
    kinds = {_id_kind(each.frame, request_id) for each in asked}
    kinds |= {_id_kind(each.frame, id_) for each in answers}
    if len(kinds) > 1 or None in kinds:
        return {}
    return filled(message=answer.draft.type, id=id_, request_id=request_id != id_ and request_id)


def _id_path(message: SourceMessage) -> str:
    found = message.correlation and _IN_PAYLOAD.fullmatch(message.correlation["location"].text)
    return found[1][1:].replace("/", ".") if found else ""


def _id_kind(frame: DraftShape, path: str) -> type | None:
    """The kind of type at the path, if that can be an id."""
    shape: DraftShape | None = frame
    for key in path.split("."):
        shape = shape.at(key) if shape else None
    types = (each.type for each in (shape.alternatives if shape else ()))
    return next((type(each) for each in types if isinstance(each, StringType | NumberType)), None)


def _not_carried(draft: Draft, place: Place, what: str) -> None:
    draft.notices.widened(place, f"{what} is not carried", NOT_CARRIED)
