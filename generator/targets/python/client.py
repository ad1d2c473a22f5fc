"""`client.py` and `server.py`: a class with a short method for each message, over one runtime.

The class is laid out here, since black would take as long on it as on the messages' models.
"""

from collections.abc import Iterable, Mapping
from typing import assert_never
from urllib.parse import quote

from ...casing import free_name, snake_case
from ...model.connection import PLACEHOLDER, Connection
from ...model.spec import BinaryMessage, Direction, Message, Spec, opposite
from ...model.types import (
    AnyType,
    BooleanType,
    ConstType,
    EnumType,
    Field,
    ListType,
    MapType,
    NullType,
    NumberType,
    ObjectType,
    OtherTag,
    Ref,
    StringType,
    TupleType,
    Type,
    UnionType,
)
from ...values.lowering import prose
from ..classes import frame_class
from ..clients import Handler, Method, Role, constants, plan_role
from ..ids import TextIds
from ..rendering import environment
from .formats import checked_format
from .layout import returned_names
from .names import attributes, class_name, envelope_attributes, strategy_name
from .role import RoleWriter
from .runtime import features
from .source import docstring, tuple_annotation

_OWN_METHODS = ("using", "aclose")
_OPENERS = ("connect", "spawn", "serve", "serve_stdio")
_OWN_KEYWORDS = (
    *("self", "connection", "timeout", "on_error", "max_events", "max_events_size"),
    *("max_requests", "max_frame_size", "url", "argv", "env", "cwd", "cls", "fill_in"),
)
_FORMATS = {"uuid": "_uuid.UUID", "date": "_datetime.date", "date-time": "_datetime.datetime"}


def emit(spec: Spec, homes: Mapping[str, str]) -> dict[str, str]:
    return {
        "client.py": _Writer(spec, homes, "command").module(),
        "server.py": _Writer(spec, homes, "event").module(),
    }


def method_names(spec: Spec, direction: Direction = "command") -> dict[str, str]:
    """Each method is named after its message's payload, or its type if the payload is shared."""
    wanted = {}
    for type_, message in spec.messages[direction].items():
        own = spec.shapes[message.payload].declared_by == (direction, type_)
        wanted[type_] = message.payload if own else type_
    if binary := spec.binary.get(direction):
        wanted[binary.type] = binary.type
    for type_, stem in wanted.items():
        name = strategy_name(stem)
        usable = name.isidentifier() and not name.startswith("_")
        wanted[type_] = name if usable else f"{direction}_{snake_case(type_)}"
    return _free_names(wanted, _OWN_METHODS)


def handler_names(spec: Spec, direction: Direction) -> dict[str, str]:
    """For the messages of this direction. After `on_`, a keyword needs no final underscore."""
    methods = method_names(spec, direction).items()
    wanted = {k: f"on_{v.rstrip('_')}" for k, v in methods if k not in spec.reply_types[direction]}
    return _free_names(wanted, method_names(spec, opposite(direction)).values())


def envelope_keywords(spec: Spec, plan: Role) -> dict[str, str]:
    """The keywords of `using`, by wire name."""
    request_only = attributes(spec.framings[plan.sends].request_envelope)
    names = _free_names(envelope_attributes(spec, plan.sends) | request_only, _OWN_KEYWORDS)
    return {field.name: names[field.name] for field in plan.envelope}


def connect_keywords(connection: Connection, taken: Iterable[str]) -> list[dict[str, str]]:
    """The keywords of `connect` by wire name: those of the parameters, then of the headers."""
    groups = connection.parameters, connection.headers
    wanted = {f"{i} {k}": v for i, g in enumerate(groups) for k, v in attributes(g).items()}
    names = _free_names(wanted, (*_OWN_KEYWORDS, *taken, "options"))
    return [{f.name: names[f"{i} {f.name}"] for f in group} for i, group in enumerate(groups)]


def _free_names(wanted: Mapping[str, str], reserved: Iterable[str]) -> dict[str, str]:
    """Makes the names distinct. Only one that clashes changes, and never to another wanted name."""
    taken, names = set(reserved), {}
    claimed = {*taken, *wanted.values()}
    for key, name in wanted.items():
        names[key] = free_name(name, claimed) if name in taken else name
        taken.add(names[key])
        claimed.add(names[key])
    return names


class _Writer:
    def __init__(self, spec: Spec, homes: Mapping[str, str], sends: Direction) -> None:
        self._spec, self._homes, self._plan = spec, homes, plan_role(spec, sends)
        self._sends, self._receives = sends, opposite(sends)
        self._methods = method_names(spec, sends)
        self._method_names = set(self._methods.values())
        self._handlers = handler_names(spec, self._receives)
        self._returned = returned_names(spec)

    def module(self) -> str:
        spec, plan = self._spec, self._plan
        fields, names = plan.envelope, envelope_keywords(spec, plan)
        replies = spec.protocol.replies.get(self._sends)
        refusal = replies.refusal if replies else None
        methods = list(map(self._method, plan.methods.values()))
        handlers = list(map(self._handler, plan.handlers.values()))
        if plan.binary_sent:
            methods.append(self._binary_method(plan.binary_sent))
        if binary := plan.binary_received:
            handlers.append(self._declare(binary, self._builtin("bytes"), "async def", "None"))
        role = RoleWriter(spec, plan)
        connection = spec.protocol.connection or Connection(spec.protocol.position)
        envelope = [f"{names[each.name]}: {self._field_type(each)}" for each in fields]
        own_code = self._code_type(self._receives)
        template = environment("python/package").get_template("peer.py.jinja")
        return template.render(
            name=role.name,
            features=features(spec),
            homes=list(dict.fromkeys(self._homes.values())),
            role=role.arguments(names, self._handlers),
            shared=role.shared,
            code=self._code_type(self._sends) or own_code or "None",
            own_code=own_code or "None = None",
            refusal=self._frame(self._receives, refusal.message) if refusal else "Any",
            binary=binary,
            envelope=envelope,
            envelope_values=_dict(f"{each.name!a}: {names[each.name]}" for each in fields),
            own={name: free_name(name, self._method_names) for name in _OPENERS},
            connection=connection,
            framing="content-length" if connection.transport == "content-length" else "lines",
            **self._connect(connection, names.values()),
            builtin=self._builtin,
            methods=methods,
            handlers=handlers,
        )

    def _connect(self, connection: Connection, taken: Iterable[str]) -> dict[str, object]:
        """The keywords of `connect`. Those in the address are optional: a URL may replace it."""
        groups = connection.parameters, connection.headers
        names = connect_keywords(connection, taken)
        in_address = PLACEHOLDER.findall(connection.address)
        address, parameters, arguments = connection.address, [], []
        for index, group in enumerate(groups):
            items = []
            for field in group:
                name = value = names[index][field.name]
                is_in_address = index == 0 and field.name in in_address
                if fixed := constants(self._spec, [field]):
                    value = ascii(fixed[field.name])
                    if is_in_address:
                        # The program did not give it, so its URL needs no place for it.
                        text = quote(str(fixed[field.name]), safe="")
                        address = address.replace(f"{{{field.name}}}", text)
                        continue
                else:
                    optional = field.optional or is_in_address
                    annotation = self._annotation(field.type) + " | None = None" * optional
                    parameters.append(f"{name}: {annotation}")
                items.append(f"{field.name!a}: {value}")
            arguments.append(_dict(items))
        source = ", ".join([ascii(address), *arguments])
        return {"connect_parameters": parameters, "connect_arguments": source}

    def _code_type(self, asking: Direction) -> str:
        """The codes that the spec names, and any other of their kind, which a peer may send."""
        replies = self._spec.protocol.replies.get(asking)
        if not (replies and replies.refusal and replies.refusal.code):
            return ""
        codes = self._spec.refusal_codes(asking)
        frame = self._spec.frame_type(
            self._spec.messages[opposite(asking)][replies.refusal.message]
        )
        types = self._spec.types_at(frame, replies.refusal.code)
        options = (each for type_ in types for each in self._spec.alternatives(type_))
        kinds = [self._annotation(t.base if isinstance(t, EnumType) else t) for t in options]
        return " | ".join(dict.fromkeys([_literal(codes)] * bool(codes) + kinds)) or "Any"

    def _method(self, method: Method) -> str:
        message, exchange = method.message, method.exchange
        body = self._spec.resolve(Ref(message.payload))
        if isinstance(body, ObjectType):
            this, parameters, payload, notes = self._keywords(body, method)
        else:
            this, payload, notes = "self", "payload", []
            annotation = self._class(class_name(message.payload))
            parameters = [f"payload: {annotation}{' = ABSENT' * method.payload_optional}", "/"]
        define, statement = "async def", f"return await {this}._send({message.type!a}, {payload})"
        if exchange and exchange.item:
            item, end = exchange.item.message, exchange.end and exchange.end.message
            result = self._result_type(message) if exchange.result else "None"
            last = self._frame(self._receives, end) if end else "None"
            stream = f"Stream[{self._frame(self._receives, item)}, {result}, {last}]"
            returns = f"_contextlib.AbstractAsyncContextManager[{stream}]"
            define, statement = "def", f"return {this}._stream({message.type!a}, {payload})"
        elif method.answer in ("result", "reply"):
            returns = self._result_type(message)
        elif method.ids:
            kind = str if isinstance(method.ids, TextIds) else type(method.ids[0])
            returns = self._builtin(kind.__name__)
        else:
            returns, statement = "None", statement.removeprefix("return ")
        listed = ", ".join([this, *parameters])
        if len(listed) > 40:
            listed = "".join(f"\n        {each}," for each in [this, *parameters]) + "\n    "
        head = f"    {define} {self._methods[message.type]}({listed}) -> {returns}:"
        return f"{head}\n{docstring(_about(message, notes), 8)}\n        {statement}"

    def _binary_method(self, message: BinaryMessage) -> str:
        data = " | ".join(map(self._builtin, ("bytes", "bytearray", "memoryview")))
        head = f"    async def {self._methods[message.type]}(self, data: {data}, /) -> None:"
        doc = docstring(message.doc.strip() or f"Sends `{message.type}`.", 8)
        return f"{head}\n{doc}\n        await self._send_binary({message.type!a}, data)"

    def _handler(self, handler: Handler) -> str:
        message = handler.message
        frame = self._frame(self._receives, message.type)
        returns = self._result_type(message) if handler.result else "None"
        if not handler.item:
            return self._declare(message, frame, "async def", returns)
        item = self._payload(self._sends, handler.item.follow_up.message)
        yielded = f"{item} | {returns}" if handler.result else item
        return self._declare(message, frame, "def", f"AsyncIterator[{yielded}]")

    def _declare(
        self, message: Message | BinaryMessage, frame: str, define: str, returns: str
    ) -> str:
        head = f"{define} {self._handlers[message.type]}(self, frame: {frame}, /) -> {returns}:"
        summary = message.doc.strip().split("\n\n")[0] or f"Receives `{message.type}`."
        return f"        {head}\n{docstring(summary, 12)}\n            ..."

    def _result_type(self, request: Message) -> str:
        if request.answered_by:
            return self._payload(opposite(request.direction), request.answered_by.message)
        name = self._returned.get((request.direction, request.type))
        return self._class(name) if name else "Any"

    def _payload(self, direction: Direction, type_: str) -> str:
        return self._class(class_name(self._spec.messages[direction][type_].payload))

    def _frame(self, direction: Direction, type_: str) -> str:
        return self._class(frame_class(self._spec, self._spec.messages[direction][type_]))

    def _keywords(self, body: ObjectType, method: Method) -> tuple[str, list[str], str, list[str]]:
        """The name for `self`, the parameters, the payload's source, and lines for the doc."""
        names, fixed = attributes(body.fields), constants(self._spec, body.fields)
        parameters, items, notes = [], [], []
        for field in body.fields:
            name = names[field.name]
            if field.name in fixed:
                items.append(f"{field.name!a}: {fixed[field.name]!a}")
            if field.name in fixed or field.name in method.filled:
                continue
            default = " = ABSENT" if self._spec.allows_null(field.type) else " = None"
            parameters.append(f"{name}: {self._field_type(field)}{default * field.optional}")
            items.append(f"{field.name!a}: {name}")
            if text := " ".join(prose(field).split()):
                notes.append(f"- `{name}`: {text}")
        payload = _dict(items)
        if body.open:
            extra = free_name("extra", names.values())
            parameters.append(f"{extra}: Mapping[{self._builtin('str')}, Any] | None = None")
            payload = f"_runtime.with_extra({payload}, {extra})"
            notes.append(f"- `{extra}`: Keys that the spec does not name.")
        this = free_name("self", names.values())
        return this, ["*", *parameters] if parameters else [], payload, notes

    def _field_type(self, field: Field) -> str:
        omittable = field.optional and not self._spec.allows_null(field.type)
        return self._annotation(field.type) + " | None" * omittable

    def _class(self, name: str) -> str:
        return f"_{self._homes[name]}_models.{name}"

    def _builtin(self, name: str) -> str:
        """How to name a builtin type, since a method called `list` would shadow it."""
        return f"_builtins.{name}" if name in self._method_names else name

    def _annotation(self, type_: Type) -> str:
        match type_:
            case Ref(name=name):
                return self._class(class_name(name))
            case StringType():
                return _FORMATS.get(checked_format(type_) or "") or self._builtin("str")
            case NumberType(integer=integer):
                return self._builtin("int" if integer else "float")
            case BooleanType():
                return self._builtin("bool")
            case NullType():
                return "None"
            case AnyType():
                return "Any"
            case ConstType(value=value):
                return _literal([value])
            case EnumType(values=values):
                listed = _literal(each.value for each in values)
                return f"{listed} | {self._annotation(type_.base)}" if type_.open else listed
            case OtherTag():
                return self._annotation(type_.base)
            case ListType(item=item):
                return f"{self._builtin('list')}[{self._annotation(item)}]"
            case TupleType(items=items, rest=rest):
                listed_items = list(map(self._annotation, items))
                further = self._annotation(rest) if rest else ""
                return tuple_annotation(listed_items, further, self._builtin("tuple"))
            case MapType(value=inner):
                return f"{self._builtin('dict')}[{self._builtin('str')}, {self._annotation(inner)}]"
            case UnionType(members=members):
                written = dict.fromkeys(map(self._annotation, members))
                return " | ".join(sorted(written, key=lambda each: each == "None"))
            case ObjectType():
                return "Unrecognized"
            case _:
                assert_never(type_)


def _literal(values: Iterable[object]) -> str:
    return f"Literal[{', '.join(dict.fromkeys(map(ascii, values)))}]"


def _dict(items: Iterable[str]) -> str:
    return "{" + ", ".join(items) + "}"


def _about(message: Message, notes: list[str]) -> str:
    refusals = [f"- `{code}`: {' '.join(why.split())}" for code, why in message.refusals.items()]
    paragraphs = [
        message.doc.strip() or f"Sends `{message.type}`.",
        message.deprecated and f"Deprecated: {message.deprecated}",
        "\n".join(notes),
        "\n".join(["Refusals:", *refusals]) if refusals else "",
    ]
    return "\n\n".join(filter(None, paragraphs))
