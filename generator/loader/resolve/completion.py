"""What can be filled in only once every shape is known."""

from dataclasses import replace

from ...model.spec import Shape, Spec
from ...model.types import ConstType, Field, ObjectType, OtherTag, UnionType


def completed(spec: Spec) -> Spec:
    """Marks the fields in which null means absence, and tells open unions their known tags."""

    def marked(fields: tuple[Field, ...]) -> tuple[Field, ...]:
        return tuple(
            replace(each, null_is_absent=True)
            if each.optional and not spec.allows_null(each.type)
            else each
            for each in fields
        )

    def complete(shape: Shape) -> Shape:
        match shape.type:
            case ObjectType(fields=fields) if spec.protocol.null_is_absent:
                return replace(shape, type=replace(shape.type, fields=marked(fields)))
            case UnionType(members=[*known, ObjectType(fields=[tag])], tag=str(key)):
                tags = (each for member in known for each in spec.types_at(member, (key,)))
                values = tuple(each.value for each in tags if isinstance(each, ConstType))
                others = ObjectType((replace(tag, type=OtherTag(values)),), open=True)
                return replace(shape, type=UnionType((*known, others), key))
            case _:
                return shape

    framings = spec.framings
    if spec.protocol.null_is_absent:
        framings = {
            direction: replace(each, envelope=marked(each.envelope), null_is_absent=True)
            for direction, each in framings.items()
        }
    return replace(spec.with_shapes(complete), framings=framings)
