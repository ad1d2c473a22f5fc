"""The table of rules. The manual's table is checked against it, and each rule's example is in
`tests/generator/breaking/rules/`, under the rule's name.
"""

from enum import Enum
from typing import NamedTuple

_READERS_FIRST = "Upgrade every reader before the gateway sends {}, and then accept the break."
_BESIDE = "If strict readers would see the addition, upgrade them first, then accept it."


class _Row(NamedTuple):
    id: str
    change: str
    in_event: str = ""
    """Whom it breaks. `*`: only with strict readers. `†`: no frame can show it."""
    in_command: str = ""
    advice: str = ""


class Rule(_Row, Enum):
    MESSAGE_ADDED = _Row(
        "message-added",
        "A new message",
        in_event="readers*",
        advice=_READERS_FIRST.format("it"),
    )
    MESSAGE_REMOVED = _Row(
        "message-removed",
        "A message is gone",
        in_event="readers†, logs*",
        in_command="senders",
        advice="Keep it, and mark it `deprecated`. If it must go, list its type in `reserved` "
        "and accept the break.",
    )
    MESSAGE_SHADOWED = _Row(
        "message-shadowed",
        "A frame is now read as another message",
        in_event="readers, logs",
        in_command="senders",
        advice="Keep the order of whole-frame messages, and put a new one last.",
    )
    LAYOUT_CHANGED = _Row(
        "layout-changed",
        "`frames` moves the tag or the payload",
        in_event="readers, logs",
        in_command="senders",
        advice="Keep `frames`, and serve the new layout as a new protocol.",
    )
    REPLIES_CHANGED = _Row(
        "replies-changed",
        "A stated part of `replies` changes or goes",
        in_command="senders†",
        advice="Keep `replies`: apps find their answers by it.",
    )
    RETURNS_STATED = _Row("returns-stated", "A command gains `returns`")
    FIELD_ADDED = _Row(
        "field-added",
        "A new field",
        in_event="readers*; logs if required",
        in_command="senders if required",
        advice=f"Make it optional. {_BESIDE}",
    )
    FIELD_REMOVED = _Row(
        "field-removed",
        "A field is gone",
        in_event="logs*; readers if it was required",
        in_command="senders",
        advice="Keep it, and mark it `deprecated`. If it was renamed, add `formerly` to the new "
        "field. If it must go, list its name in `reserved` and accept the break.",
    )
    FIELD_RENAMED = _Row(
        "field-renamed",
        "A new name, with `formerly`",
        in_event="readers if required, else readers*",
        advice="Keep the name on the wire, and rename it in code with `python_name`. Or upgrade "
        "every reader first, and accept the break.",
    )
    FORMER_NAME_DROPPED = _Row(
        "former-name-dropped",
        "A name leaves `formerly`",
        in_event="logs†",
        advice="Keep the name in `formerly`.",
    )
    FIELD_MADE_REQUIRED = _Row(
        "field-made-required",
        "`optional` is dropped",
        in_event="logs",
        in_command="senders",
        advice="Keep it optional, and give it a `default`.",
    )
    FIELD_MADE_OPTIONAL = _Row(
        "field-made-optional",
        "`optional` is added",
        in_event="readers",
        advice=_READERS_FIRST.format("a frame without it"),
    )
    CHOICE_CHANGED = _Row(
        "choice-changed",
        "`exactly_one_of` changes",
        in_event="readers if looser, logs if tighter",
        in_command="senders if tighter",
        advice=f"Keep `exactly_one_of` as it was, and add a new message. {_BESIDE}",
    )
    ENUM_VALUE_ADDED = _Row(
        "enum-value-added",
        "An enum gains a value",
        in_event="readers, unless it is open",
        advice="Open the enum (`open: true`) and accept that. Once every reader has it, values "
        "can be added freely.",
    )
    ENUM_VALUE_REMOVED = _Row(
        "enum-value-removed",
        "An enum loses a value",
        in_event="logs, unless it is open",
        in_command="senders, or senders† if it is open",
        advice="Keep the value, and stop sending it. If it must go, list it in `reserved` and "
        "accept the break.",
    )
    TYPE_WIDENED = _Row(
        "type-widened",
        "More values, such as null, a union member, `open` or `null_is_absent`",
        in_event="readers",
        advice=_READERS_FIRST.format("the new values"),
    )
    TYPE_NARROWED = _Row(
        "type-narrowed",
        "Fewer values",
        in_event="logs",
        in_command="senders",
        advice="Keep the type, and refuse the unwanted values in code.",
    )
    TYPE_CHANGED = _Row(
        "type-changed",
        "Values both come and go",
        in_event="readers, logs",
        in_command="senders",
        advice=f"Keep the field, and add an optional one with the new type. {_BESIDE}",
    )
    LIMIT_LOOSENED = _Row(
        "limit-loosened",
        "A bound, length, pattern or checked `format` allows more",
        in_event="readers",
        advice=_READERS_FIRST.format("a value past the old limit"),
    )
    LIMIT_TIGHTENED = _Row(
        "limit-tightened",
        "A limit allows less",
        in_event="logs",
        in_command="senders",
        advice="Keep the limit, and refuse the unwanted values in code.",
    )
    LIMIT_CHANGED = _Row(
        "limit-changed",
        "A limit allows some new values, and loses others",
        in_event="readers, logs",
        in_command="senders",
        advice="Allow every value that the old limit did. If an event then allows more, upgrade "
        "every reader first, and accept that.",
    )
    DEFAULT_CHANGED = _Row(
        "default-changed",
        "A stated `default` changes or goes",
        in_event="readers, logs",
        in_command="senders",
        advice="Keep the default, and have writers send the new value explicitly.",
    )
    UNIT_CHANGED = _Row(
        "unit-changed",
        "A stated `unit` changes or goes",
        in_event="readers, logs",
        in_command="senders",
        advice=f"Keep the field as it is, and add an optional one with the new unit. {_BESIDE}",
    )
    MISREAD = _Row(
        "misread",
        "A frame is accepted, but [means something else](#misreads) to its reader",
        in_event="readers, logs",
        in_command="senders",
        advice=f"Keep the old meaning, and add an optional field for the new one. {_BESIDE}",
    )
    SCOPE_CHANGED = _Row(
        "scope-changed",
        "A stated `scope` changes or goes",
        in_command="senders†",
        advice="Keep the command, and add one with the new scope.",
    )
    LANDS_AS_ADDED = _Row("lands-as-added", "`lands_as` gains an event")
    LANDS_AS_REMOVED = _Row(
        "lands-as-removed",
        "`lands_as` loses an event",
        in_command="senders†",
        advice="Keep writing the event: apps wait for it.",
    )
    EPHEMERAL_CHANGED = _Row(
        "ephemeral-changed",
        "`ephemeral` is switched",
        in_event="logs† if turned on",
        advice="Keep storing the event: apps read it back.",
    )
    REFUSALS_CHANGED = _Row(
        "refusals-changed",
        "A command gains a refusal code",
    )
    REFUSAL_REMOVED = _Row(
        "refusal-removed",
        "A refusal code is renamed or gone",
        in_command="senders†",
        advice="Keep the code: apps look for it. A new one may stand beside it.",
    )
    ORDER_TIGHTENED = _Row(
        "order-tightened",
        "`during` allows a message in fewer states",
        in_event="logs, unless it is ephemeral",
        in_command="senders",
        advice="Keep `during` as it was. A command can still be refused with one of its codes.",
    )
    ORDER_LOOSENED = _Row(
        "order-loosened",
        "`during` allows a message in more states",
        in_event="readers",
        advice=_READERS_FIRST.format("the event at the new point"),
    )
    STATES_CHANGED = _Row(
        "states-changed",
        "The states, the start or an `enters` change",
        in_event="readers if looser, logs if tighter",
        in_command="senders if tighter",
        advice="Keep the start and each stated `enters`. Add a new state to the `during` of every "
        "message that could come at that point before.",
    )
    LIFE_KEY_CHANGED = _Row(
        "life-key-changed",
        "`per` changes, and some message has a `during`",
        in_event="readers†, logs†",
        in_command="senders†",
        advice="Keep `per`: apps group messages by it.",
    )
    LIFECYCLE_ADDED = _Row("lifecycle-added", "The spec gains a `lifecycle`")
    LIFECYCLE_REMOVED = _Row(
        "lifecycle-removed",
        "`lifecycle` is gone",
        in_event="readers if looser",
        advice="Keep `lifecycle`: apps count on the order.",
    )
    FORMAT_CHANGED = _Row("format-changed", "A `format` that is only a label changes")
    RESERVATION_DROPPED = _Row(
        "reservation-dropped",
        "A name leaves `reserved`",
        in_event="readers†, logs† if it is used again",
        in_command="senders† if it is used again",
        advice=f"Keep the name reserved, and choose another. {_BESIDE}",
    )
    MADE_UNSTABLE = _Row(
        "made-unstable",
        "A stable part is marked `unstable`",
        in_event="readers†, logs†",
        in_command="senders†",
        advice=f"Keep it stable, and add an optional, unstable one beside it. {_BESIDE}",
    )
    MADE_STABLE = _Row("made-stable", "`unstable` is removed")
    DEPRECATED = _Row("deprecated", "Something is newly deprecated")
    SHAPE_RENAMED = _Row(
        "shape-renamed",
        "A shape has another name, and so has its class",
        advice="Keep the old name too, as an alias: `Old: {type: New}`.",
    )
    CODE_NAME_GONE = _Row(
        "code-name-gone",
        "A generated name is gone, and no other rule explains it",
        advice="Keep the name: use `python_name` for a field, and for a shape an alias of the "
        "new one.",
    )
    PROTOCOL_CHANGED = _Row(
        "protocol-changed",
        "`name`, `package`, `readers` or `stored_events` changes",
        in_event="See below",
        advice="Keep the setting, or accept the change once everything deployed works that way.",
    )
    FRAME_REFUSED = _Row(
        "frame-refused",
        "A frame is refused, and no other rule explains it",
        in_event="As the witness shows",
        in_command="As the witness shows",
        advice="Undo the change that makes the witness fail.",
    )
    UNDECIDED = _Row(
        "undecided",
        "The check [cannot tell](#limits) whether the change is safe",
        in_event="Whoever it may break",
        in_command="Whoever it may break",
        advice="Simplify the change, or check it yourself and accept it.",
    )
