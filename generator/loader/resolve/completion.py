"""What can be filled in only once every shape is known."""

from collections.abc import Collection
from dataclasses import replace

from ...errors import quoted
from ...model.spec import DIRECTIONS, Direction, Shape, Spec, opposite
from ...model.types import ConstType, Field, ObjectType, OtherTag, Ref, Type, UnionType
from ..define.definitions import Definitions


def completed(spec: Spec, types: Definitions) -> Spec:
    """Marks the fields in which null means absence, and tells open unions their known tags."""
    lenient = spec.protocol.null_is_absent
    differ = len(lenient) == 1
    sent = {each: _shapes_sent(spec, each) for each in DIRECTIONS} if differ else {}

    def marked(fields: tuple[Field, ...], directions: Collection[Direction]) -> tuple[Field, ...]:
        rules = {each in lenient for each in directions}
        return tuple(
            replace(each, null_is_absent=True) if _takes_null(spec, each, rules, types) else each
            for each in fields
        )

    def complete(shape: Shape) -> Shape:
        match shape.type:
            case ObjectType(fields=fields) if lenient or types.null_rules:
                directions = [each for each in DIRECTIONS if not differ or shape.name in sent[each]]
                return replace(shape, type=replace(shape.type, fields=marked(fields, directions)))
            case UnionType(members=[*known, ObjectType(fields=[tag])], tag=str(key)):
                tags = (each for member in known for each in spec.types_at(member, (key,)))
                values = tuple(each.value for each in tags if isinstance(each, ConstType))
                others = ObjectType((replace(tag, type=OtherTag(values)),), open=True)
                return replace(shape, type=UnionType((*known, others), key))
            case _:
                return shape

    framings = {
        direction: replace(
            each,
            envelope=marked(each.envelope, [direction]),
            request_envelope=marked(each.request_envelope, [direction]),
            null_is_absent=direction in lenient,
            integer_tags=any(isinstance(tag, int) for tag in spec.tagged(direction)),
        )
        for direction, each in spec.framings.items()
    }
    return replace(spec.with_shapes(complete), framings=framings)


def _takes_null(spec: Spec, field: Field, rules: set[bool], types: Definitions) -> bool:
    """`rules` holds the protocol's `null_is_absent` for each direction that the field goes in."""
    stated = types.null_rules.get((field.position, field.name))
    if not field.optional:
        return False
    if spec.allows_null(field.type):
        if stated and not types.report.problems:
            problem = f"null is a value of {quoted(field.name)}; remove 'null_is_absent'"
            types.report.add(stated.position, f"{problem}, or give it a type without null")
        return False
    if stated:
        return stated.scalar is True
    if len(rules) > 1:
        types.report.add(
            field.position,
            f"{quoted(field.name)} travels in both directions, which differ in 'null_is_absent'; "
            "give it 'null_is_absent: true' or 'null_is_absent: false'",
        )
    return True in rules


def _shapes_sent(spec: Spec, direction: Direction) -> set[str]:
    framing, messages = spec.framings[direction], spec.messages[direction].values()
    held: list[Type] = [Ref(each.payload) for each in messages if each.payload in spec.shapes]
    held += (field.type for field in framing.envelope)
    if any(each.returns for each in messages):
        held += (field.type for field in framing.request_envelope)
    held += (each.returns for each in spec.messages[opposite(direction)].values() if each.returns)
    return set(spec.reached_from(*held))
