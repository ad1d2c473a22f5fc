"""Pairs a request with its result by name, where the document has only a list of schemas.

`AddRequest` returns `AddResult`, or else the value in `AddResponse`. A result that no request
claims gets a notice, so that `breaking` still sees it change.
"""

import re
from collections.abc import Iterable
from typing import Any

from ....errors import quoted
from ....model.types import AnyType, NullType
from ...draft import DraftShape, reached
from ...read.documents import Place
from ...read.sources import is_definition, members
from ..types.comparing import wire_without
from ..types.converter import Converter
from .messages import Candidate

_ANSWER = re.compile(r"(.*)(Result|Response)")
_ONE_OF_EACH_KIND: tuple[Any, ...] = (None, True, 0.5, "", [0], {"": 0})
_UNPAIRED = "no request is known to return these; add each to its request's 'returns'"


def definitions_around(candidate: Candidate) -> Place | None:
    """The mapping of named schemas that holds its own, in a document that has no channels."""
    place = candidate.frame.resolved.place
    return (
        place.parent if place and is_definition(place) and not candidate.source.channels else None
    )


def takes_anything(shape: DraftShape) -> bool:
    return all(map(shape.accepts, _ONE_OF_EACH_KIND))


def _named_after(request: Candidate, suffix: str) -> Place | None:
    place, name = request.frame.resolved.place, request.name.removesuffix("Request") + suffix
    return place.parent[name] if place and place.parent and name in place.parent else None


def _head(frame: DraftShape, key: str) -> object:
    return wire_without(frame, key), frame.resolved.closed


class Results:
    def __init__(self, converter: Converter) -> None:
        self._converter, self._draft = converter, converter.draft
        self._definitions: list[Place] = []
        self.claimed: set[Place] = set()
        """The schemas that the spec holds in some form, or that have a notice already."""

    def is_named_for(self, request: Candidate) -> bool:
        return any(_named_after(request, each) for each in ("Result", "Response"))

    def of(self, request: Candidate, key: str, general: DraftShape | None) -> DraftShape:
        """What it returns. `general` is the frame of any result, whose value is under `key`."""
        if (definitions := definitions_around(request)) and definitions not in self._definitions:
            self._definitions.append(definitions)
        draft = self._draft
        if result := _named_after(request, "Result"):
            self.claimed.add(result)
            return draft.add(self._converter.named(result).ref, result)
        frame = general
        if response := _named_after(request, "Response"):
            own = self._converter.named(response)
            frame = own if key in own.fields else general
            # One that says more than its value is carried only in part.
            if general and frame is own and _head(own, key) == _head(general, key):
                self.claimed.add(response)
            elif not definitions:
                self._note(response)
        if not (frame and (value := frame.at(key))) or takes_anything(value):
            return draft.add(AnyType())
        if frame.fields[key].optional and frame is not general and not value.accepts(None):
            # A reply with no value is read as null.
            return draft.union([value, draft.add(NullType())], value.place)
        return value

    def note_unpaired(self, pointed: Iterable[Place] = ()) -> None:
        """Call it once the messages are drafted. `pointed` are results that the user named."""
        roots = (shape for each in self._draft.messages for shape in each.shapes)
        carried = self.claimed | {each.place for each in reached(roots) if each.name}
        asked = {each.place.key for each in self._draft.messages if each.place}
        found = list(pointed)
        beside = {name: place for each in self._definitions for name, place in each.items()}
        for name, place in beside.items():
            if (match := _ANSWER.fullmatch(name)) and place not in carried:
                inner = [each.followed() for each, _ in members(place, self._draft.notices)]
                request = f"{match[1]}Request"
                # The result of a request that was not imported is no part of the spec either.
                if inner != [place] or request in asked or request not in beside:
                    found += inner
        for place in (each for each in found if each not in carried):
            self._note(place)

    def _note(self, place: Place) -> None:
        text = f"{quoted(place.key)} is not, as a whole, the result of any request"
        self._draft.notices.widened(place, text, _UNPAIRED)
