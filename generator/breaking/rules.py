"""The rules. Each has an id, and advice if it can break somebody.

A rule's examples are in `tests/generator/breaking/rules/ID.yaml`. `make rule-table` runs them, and
writes whom they break into the manual's table.
"""

from enum import Enum

READERS_FIRST = "Upgrade every reader before the server sends {}, and then accept the break."
BESIDE = "If strict readers would see the addition, upgrade them first, then accept it."
SHORT_NOTICE = (
    "It was deprecated, but not yet in an older release. Keep it while you support that release, "
    "or accept the break."
)


class Rule(Enum):
    def __init__(self, id_: str, advice: str = "") -> None:
        self.id, self.advice = id_, advice

    MESSAGE_ADDED = ("message-added", READERS_FIRST.format("it"))
    MESSAGE_REMOVED = (
        "message-removed",
        "Keep it, and mark it `deprecated`. If it must go, list its type in `reserved` "
        "and accept the break.",
    )
    MESSAGE_RENAMED = ("message-renamed", "Keep the type: code knows the message by it.")
    TAG_CHANGED = ("tag-changed", "Keep the tag. To rename a message in code, state its old `tag`.")
    MESSAGE_SHADOWED = (
        "message-shadowed",
        "Keep the order of whole-frame messages, and put a new one last.",
    )
    LAYOUT_CHANGED = (
        "layout-changed",
        "Keep `frames`, and serve the new layout as a new protocol.",
    )
    CONNECTION_STATED = "connection-stated"
    CONNECTION_CHANGED = (
        "connection-changed",
        "Keep `connection`, and serve the new one as a new protocol.",
    )
    TOPIC_STATED = "topic-stated"
    TOPIC_ADDED = ("topic-added", READERS_FIRST.format("on the new topic"))
    TOPIC_REMOVED = ("topic-removed", "Keep the topic until nobody uses it, and then accept it.")
    REPLIES_CHANGED = ("replies-changed", "Keep `replies`: apps find their answers by it.")
    EXCHANGE_STATED = "exchange-stated"
    EXCHANGE_CHANGED = (
        "exchange-changed",
        "Keep the exchange, and add a request with the new one.",
    )
    ANSWER_REQUIRED = (
        "answer-required",
        "Upgrade every app before the server waits for the answer, and then accept the break.",
    )
    RETURNS_STATED = "returns-stated"
    FIELD_ADDED = ("field-added", f"Make it optional. {BESIDE}")
    FIELD_DECLARED = "field-declared"
    FIELD_REMOVED = (
        "field-removed",
        "Keep it, and mark it `deprecated`. To rename it only in code, use "
        "`python_name`. If it must go, list its name in `reserved` and accept the break.",
    )
    FIELD_RENAMED = (
        "field-renamed",
        "Keep the name on the wire, and rename it in code with `python_name`. Or upgrade "
        "everybody first, and accept the break.",
    )
    LIKELY_RENAMED = (
        "likely-renamed",
        "Keep the name on the wire, and rename it in code with `python_name`. If the two fields "
        "are unrelated, list the old name in `reserved`.",
    )
    FORMER_NAME_DROPPED = ("former-name-dropped", "Keep the name in `formerly`.")
    FIELD_MADE_REQUIRED = ("field-made-required", "Keep it optional, and give it a `default`.")
    FIELD_MADE_OPTIONAL = ("field-made-optional", READERS_FIRST.format("a frame without it"))
    CHOICE_CHANGED = (
        "choice-changed",
        f"Keep `exactly_one_of` as it was, and add a new message. {BESIDE}",
    )
    CLOSED_CHANGED = (
        "closed-changed",
        "Keep `closed`, or accept the change once every reader passes over unknown keys there.",
    )
    ENUM_VALUE_ADDED = (
        "enum-value-added",
        "Open the enum (`open: true`) and accept that. Once every reader has it, values "
        "can be added freely.",
    )
    ENUM_VALUE_REMOVED = (
        "enum-value-removed",
        "Keep the value, even if nothing uses it now. If it must go, list it in `reserved` and "
        "accept the break.",
    )
    TYPE_WIDENED = ("type-widened", READERS_FIRST.format("the new values"))
    TYPE_NARROWED = ("type-narrowed", "Keep the type, and refuse the unwanted values in code.")
    TYPE_CHANGED = (
        "type-changed",
        f"Keep the type, and add an optional field with the new one. {BESIDE}",
    )
    LIMIT_LOOSENED = ("limit-loosened", READERS_FIRST.format("a value past the old limit"))
    LIMIT_TIGHTENED = ("limit-tightened", "Keep the limit, and refuse the unwanted values in code.")
    LIMIT_CHANGED = (
        "limit-changed",
        "Allow every value that the old limit did. If an event then allows more, upgrade "
        "every reader first, and accept that.",
    )
    DEFAULT_CHANGED = (
        "default-changed",
        "Keep the default, and have writers send the new value explicitly.",
    )
    UNIT_CHANGED = (
        "unit-changed",
        f"Keep the field as it is, and add an optional one with the new unit. {BESIDE}",
    )
    MISREAD = (
        "misread",
        f"Keep the old meaning, and add an optional field for the new one. {BESIDE}",
    )
    SCOPE_CHANGED = ("scope-changed", "Keep the command, and add one with the new scope.")
    LANDS_AS_ADDED = "lands-as-added"
    LANDS_AS_REMOVED = ("lands-as-removed", "Keep writing the event: apps wait for it.")
    EPHEMERAL_CHANGED = ("ephemeral-changed", "Keep storing the event: apps read it back.")
    REFUSALS_CHANGED = "refusals-changed"
    REFUSAL_REMOVED = (
        "refusal-removed",
        "Keep the code: apps look for it. A new one may stand beside it.",
    )
    ORDER_TIGHTENED = (
        "order-tightened",
        "Keep `during` as it was. A command can still be refused with one of its codes.",
    )
    ORDER_LOOSENED = ("order-loosened", READERS_FIRST.format("the event at the new point"))
    STATES_CHANGED = (
        "states-changed",
        "Keep the start and each stated `enters`. Add a new state to the `during` of every "
        "message that could come at that point before.",
    )
    LIFE_KEY_CHANGED = ("life-key-changed", "Keep `per`: apps group messages by it.")
    LIFECYCLE_ADDED = "lifecycle-added"
    LIFECYCLE_REMOVED = ("lifecycle-removed", "Keep `lifecycle`: apps count on the order.")
    FORMAT_CHANGED = "format-changed"
    RESERVATION_DROPPED = (
        "reservation-dropped",
        f"Keep the name reserved, and choose another. {BESIDE}",
    )
    MADE_UNSTABLE = (
        "made-unstable",
        f"Keep it stable, and add an optional, unstable one beside it. {BESIDE}",
    )
    MADE_STABLE = "made-stable"
    DEPRECATED = "deprecated"
    DEPRECATED_REMOVED = (
        "deprecated-removed",
        "Keep it until nobody uses it, and then accept the break. If deprecation is notice "
        "enough, allow `deprecated-removed`.",
    )
    SHAPE_RENAMED = ("shape-renamed", "Keep the old name too, as an alias: `Old: {type: New}`.")
    CODE_NAME_GONE = (
        "code-name-gone",
        "Keep the name: use `python_name` for a field, and for a shape an alias of the new one.",
    )
    PROTOCOL_CHANGED = (
        "protocol-changed",
        "Keep the setting, or accept the change once everything deployed works that way.",
    )
    FRAME_REFUSED = ("frame-refused", "Undo the change that makes the witness fail.")
    UNDECIDED = ("undecided", "Simplify the change, or check it yourself and accept it.")
