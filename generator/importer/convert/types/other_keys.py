"""Lets clients send the other keys that a document's objects allow.

JSON Schema allows them unless it says otherwise, and protocols rely on that: the arguments of DAP's
`launch` are mostly undeclared. So what clients send is `open`. For what they only read, tolerant
readers say enough. This comes after the layout, since a frame around a payload cannot be open.
"""

from dataclasses import replace

from ....model.types import ObjectType
from ...draft import Draft, reached


def open_sent_objects(draft: Draft) -> None:
    sent = [
        shape
        for each in draft.messages
        for shape in ((each.payload, each.frame) if each.direction == "command" else [each.returns])
        if shape
    ]
    # A shape that is only a base stays as it is, since events may extend it too.
    for shape in (*sent, *(part for each in reached(sent) for part in each.parts)):
        if isinstance(shape.type, ObjectType) and not shape.closed:
            shape.type = replace(shape.type, open=True)
