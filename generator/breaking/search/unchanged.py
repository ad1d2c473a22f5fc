"""Which shapes every search can skip, because nothing in them has changed."""

from ...model.spec import Spec
from ...model.types import ObjectType


def unchanged_shapes(old: Spec, new: Spec) -> set[str]:
    """The shapes that are the same in both specs, and use only such shapes."""

    def compared(spec: Spec, name: str) -> object:
        shape = spec.shapes[name]
        held = shape.type.fields if isinstance(shape.type, ObjectType) else ()
        # Python holds that True == 1, so defaults are compared as text too.
        notes = [
            (repr(f.default), f.inherited_from and spec.shapes[f.inherited_from].unstable)
            for f in held
        ]
        return shape.type, notes, shape.deprecated, shape.unstable, shape.unchecked

    same = {n for n in new.shapes if n in old.shapes and compared(old, n) == compared(new, n)}
    changed = [name for name in new.shapes if name not in same]
    for name in changed:
        users = same.intersection(new.used_by[name])
        same -= users
        changed += users
    return same
