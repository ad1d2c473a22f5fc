"""All of `model.json` but its types. `format.yaml` says what each key means."""

from dataclasses import asdict

from ...model.exchanges import MALFORMATIONS, FollowUp, Refusal, Result
from ...model.reading import declared
from ...model.spec import DIRECTIONS, Direction, Message, Page, Spec, opposite
from ...model.types import ObjectType, Ref
from ..classes import envelope_class, frame_class
from ..clients import plan_role
from ..extensions import listed_codes
from ..ids import Ids, TextIds
from ..skeletons import skeleton
from .names import identifiers
from .types import Data, Types, copied

FORMAT = 1


def document(spec: Spec) -> Data:
    types = Types(spec)
    return {
        "format": FORMAT,
        "protocol": _protocol(spec, types),
        "directions": {each: _direction(spec, types, each) for each in DIRECTIONS},
        **{f"{each}s": _messages(spec, types, each) for each in DIRECTIONS},
        "shapes": types.shapes,
        "pages": [_page(page) for page in spec.reading_order],
    }


def _protocol(spec: Spec, types: Types) -> Data:
    protocol, connection = spec.protocol, spec.protocol.connection
    data = copied(protocol, "name version doc stored_events reserved")
    data["identifier"] = identifiers([protocol.name], "protocol")[0]
    data["options"] = {key: option.text for key, option in protocol.options.items()}
    data["connection"] = connection and {
        **copied(connection, "transport address subprotocol"),
        "parameters": types.fields(connection.parameters, "Connection"),
        "query": [field.name for field in connection.query],
        "headers": types.fields(connection.headers, "Header"),
    }
    data["lifecycle"] = None
    if lifecycle := protocol.lifecycle:
        final = lifecycle.final_states(spec.messages["event"].values())
        rows = zip(identifiers([*lifecycle.states], "state"), lifecycle.states.items(), strict=True)
        states = [
            {"name": state, "identifier": name, "doc": doc, "final": state in final}
            for name, (state, doc) in rows
        ]
        data["lifecycle"] = {"per": lifecycle.per, "states": states}
    return data


def _direction(spec: Spec, types: Types, direction: Direction) -> Data:
    framing, binary = spec.framings[direction], spec.binary.get(direction)
    replies, back = spec.protocol.replies.get(direction), opposite(direction)
    return {
        **copied(framing, "tag integer_tags payload payload_optional null_is_absent"),
        "tolerant": declared(spec.protocol, direction).tolerant,
        "envelope": types.fields(framing.envelope, envelope_class(direction)),
        "request_envelope": types.fields(framing.request_envelope, envelope_class(direction)),
        "binary": binary and copied(binary, "type doc deprecated unstable during"),
        "refusal_codes": spec.refusal_codes(direction),
        "replies": replies
        and {
            "id": replies.id,
            "result": _follow_up(spec, back, replies.result),
            "refusal": _follow_up(spec, back, replies.refusal),
            "cancel": _follow_up(spec, direction, replies.cancel),
            "failure_code": plan_role(spec, back).failure_code,
        },
    }


def _messages(spec: Spec, types: Types, direction: Direction) -> list[Data]:
    methods = plan_role(spec, direction).methods.values()
    names = identifiers([method.message.type for method in methods], direction)
    return [
        {
            **copied(method.message, "type direction doc deprecated unstable"),
            "identifier": name,
            **_message(spec, types, method.message),
            **copied(method, "constants may_be_empty answer"),
            "ids": _ids(method.ids),
        }
        for name, method in zip(names, methods, strict=True)
    ]


def _message(spec: Spec, types: Types, message: Message) -> Data:
    name, direction = frame_class(spec, message), message.direction
    data = {
        "name": name,
        "tag": None if message.whole_frame else message.tag,
        "claimed_tags": spec.claimed_tags(message),
        **copied(message, "topics payload ephemeral scope lands_as during enters examples"),
        "example_envelope": dict(message.example_envelope),
        "refusals": listed_codes(message.refusals),
        "frame": _frame(spec, types, message),
        "exchange": None,
    }
    if exchange := spec.exchanges[direction].get(message.type):
        answers = copied(exchange, "result refusal item end")
        data["exchange"] = {
            **{key: _follow_up(spec, opposite(direction), each) for key, each in answers.items()},
            "cancel": _follow_up(spec, direction, exchange.cancel),
            "returns": exchange.returns and types.held(exchange.returns, message.payload, "result"),
            "codes": listed_codes(exchange.codes),
        }
    return data


def _frame(spec: Spec, types: Types, message: Message) -> Data:
    frame, payload = spec.frame_type(message), message.payload
    if not isinstance(frame, ObjectType):
        return {"kind": "ref", "name": payload}
    # A type that is written in a field has one name, in the frame as in the envelope or payload.
    while isinstance(aliased := spec.types[payload], Ref):
        payload = aliased.name
    envelope, owner = spec.envelope_of(message), envelope_class(message.direction)
    return types.of_object(frame, [owner if f in envelope else payload for f in frame.fields])


def _follow_up(spec: Spec, direction: Direction, follow_up: FollowUp | None) -> Data | None:
    if follow_up is None:
        return None
    plan = skeleton(spec, direction, follow_up)
    data = copied(follow_up, "message id request_id")
    data |= {"skeleton": plan.frame, **copied(plan, "payload copied")}
    if isinstance(follow_up, Result):
        data["value"] = follow_up.value
    if isinstance(follow_up, Refusal):
        data |= copied(follow_up, "code text")
        data["malformed"] = {kind: follow_up.malformed.get(kind) for kind in MALFORMATIONS}
        data["always"] = listed_codes(follow_up.always)
    return data


def _ids(ids: Ids | None) -> Data | None:
    if isinstance(ids, range):
        return {"kind": "range", "first": ids[0], "last": ids[-1]}
    if isinstance(ids, TextIds):
        return {"kind": "text", **asdict(ids)}
    return {"kind": "listed", "choices": ids} if ids else None


def _page(page: Page) -> Data:
    conversations = []
    for conversation in page.conversations:
        steps = [
            copied(step, "direction type frame stated client note")
            | {"follows": step.follows and asdict(step.follows)}
            for step in conversation.steps
        ]
        conversations.append({**copied(conversation, "name doc"), "steps": steps})
    return {
        **copied(page, "file title doc"),
        "messages": [copied(each, "direction type") for each in (*page.messages, *page.binary)],
        "shapes": [shape.name for shape in page.shapes],
        "conversations": conversations,
    }
