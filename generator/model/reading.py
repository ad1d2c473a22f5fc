"""What a reader takes beyond what a writer may send.

The reader's schema, the search for breaks and the generated decoders all ask here.

A frame is the message that its tag names. Failing that, it is the first whole-frame message that it
fits, in each of `Reading.attempts` in turn. Failing that, it is bad if its tag is among such a
message's `Spec.claimed_tags`. Only then is its type unknown. The member of a union with no tag is
the first that fits, in the same way.
"""

from dataclasses import dataclass

from .spec import Direction, Protocol, Spec
from .types import Field, ObjectType


@dataclass(frozen=True)
class Reading:
    former_names: bool = False
    """A field may come under a name from its `formerly`."""
    tolerant: bool = False
    """Keys and message types that the spec lacks are passed over."""
    unknown_values: bool = False
    """So are the values of an enum, and the tags of a union, that the spec lacks."""
    nulls: bool = False
    """Null stands for absence in each field for which `forgives_null` holds."""

    @property
    def attempts(self) -> tuple["Reading", ...]:
        """An exact fit wins, then one that needs only former names, and then any other."""
        return tuple(dict.fromkeys([EXACT, Reading(self.former_names), self]))

    def names(self, field: Field) -> tuple[str, ...]:
        """The first of these that is present is the field. Any later one is an unknown key."""
        return (field.name, *field.formerly) if self.former_names else (field.name,)

    def takes_other_keys(self, type_: ObjectType) -> bool:
        return type_.open or (self.tolerant and not type_.closed)


EXACT = Reading()
"""Just what the schema allows."""


def declared(protocol: Protocol, direction: Direction) -> Reading:
    """What the spec says that every reader in use takes."""
    return Reading(former_names=True, tolerant=direction in protocol.tolerant)


def forgiving(protocol: Protocol, direction: Direction) -> Reading:
    """What the generated decoders take unless they are told to be strict."""
    is_event = direction == "event"
    tolerant = is_event or direction in protocol.tolerant
    return Reading(former_names=True, tolerant=tolerant, unknown_values=is_event, nulls=True)


def forgives_null(spec: Spec, field: Field) -> bool:
    return field.optional and not field.refuses_null and not spec.allows_null(field.type)
