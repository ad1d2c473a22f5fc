"""The client: a fixed runtime, and a class with a short method for each command.

The class is laid out here, since black would take as long on it as on the commands' models.
"""

from collections.abc import Iterable, Mapping
from typing import assert_never

from ...casing import free_name, snake_case
from ...model.spec import Message, Spec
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
from ..clients import Method, Role, constants, plan_role
from ..ids import Ids, TextIds
from ..rendering import environment
from .formats import checked_format
from .layout import returned_names
from .names import attributes, class_name, envelope_attributes, strategy_name
from .runtime import runtime_module
from .source import docstring, tuple_annotation

_RUNTIME = ("_base", "_deadlines", "_errors", "_events", "_ids", "_session")
_OWN_METHODS = ("using", "aclose")
_OWN_KEYWORDS = (
    *("self", "connection", "timeout", "on_error", "max_events", "max_events_size"),
    *("Session", "BaseClient"),
)
_FORMATS = {"uuid": "_uuid.UUID", "date": "_datetime.date", "date-time": "_datetime.datetime"}


def emit(spec: Spec, homes: Mapping[str, str]) -> dict[str, str]:
    files = {f"client/{name}.py": runtime_module(f"client/{name}.py") for name in _RUNTIME}
    return files | {"client/__init__.py": _Writer(spec, homes).module()}


def method_names(spec: Spec) -> dict[str, str]:
    """Each method is named after its command's payload, or its type if the payload is shared."""
    wanted = {}
    for type_, command in spec.messages["command"].items():
        own = spec.shapes[command.payload].declared_by == ("command", type_)
        name = strategy_name(command.payload if own else type_)
        usable = name.isidentifier() and not name.startswith("_")
        wanted[type_] = name if usable else f"command_{snake_case(type_)}"
    return _free_names(wanted, _OWN_METHODS)


def envelope_keywords(spec: Spec, plan: Role) -> dict[str, str]:
    """The keywords of `using`, by wire name."""
    request_only = attributes(spec.framings["command"].request_envelope)
    names = _free_names(envelope_attributes(spec, "command") | request_only, _OWN_KEYWORDS)
    return {field.name: names[field.name] for field in plan.envelope}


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
    def __init__(self, spec: Spec, homes: Mapping[str, str]) -> None:
        self._spec, self._homes = spec, homes
        self._methods = method_names(spec)
        self._method_names = set(self._methods.values())
        self._returned = returned_names(spec)
        self._id_names: dict[str, str] = {}

    def module(self) -> str:
        spec, plan = self._spec, plan_role(self._spec, "command")
        fields, names = plan.envelope, envelope_keywords(spec, plan)
        filled: dict[str, object] = {**plan.constants}
        needed = [each for each in fields if not each.optional]
        filled |= {each.name: None for each in needed if spec.allows_null(each.type)}
        required = {each.name: names[each.name] for each in needed if each.name not in filled}
        replies, codes = spec.protocol.replies.get("command"), spec.refusal_codes("command")
        refusal = replies.refusal if replies else None
        layout: list[object] = [spec.framings["command"].payload, filled, required]
        if plan.request_only:
            layout.append(plan.request_only)
        event = spec.messages["event"][refusal.message] if refusal else None
        methods = list(map(self._method, plan.methods.values()))
        template = environment("python/package").get_template("client.py.jinja")
        return template.render(
            homes=sorted(set(self._homes.values())),
            ids=self._id_names,
            code=_literal(codes) if codes else "Any",
            refusal=self._class(frame_class(spec, event)) if event else "Any",
            layout=f"Layout({', '.join(map(ascii, layout))})",
            envelope=[f"{names[each.name]}: {self._field_type(each)} = ABSENT" for each in fields],
            envelope_values=_dict(f"{each.name!a}: {names[each.name]}" for each in fields),
            builtin=self._builtin,
            methods=methods,
        )

    def _method(self, method: Method) -> str:
        command = method.message
        body = self._spec.resolve(Ref(command.payload))
        if isinstance(body, ObjectType):
            this, parameters, payload, notes = self._keywords(body, method)
        else:
            this, payload, notes = "self", "payload", []
            annotation = self._class(class_name(command.payload))
            parameters = [f"payload: {annotation}{' = ABSENT' * method.payload_optional}", "/"]
        arguments = f"{command.type!a}, {payload}"
        if method.ids is None:
            returns, statement = "None", f"await {this}._send({arguments})"
        elif method.answer == "result":
            name = self._returned.get(("command", command.type))
            returns = self._class(name) if name else "Any"
            statement = f"return await {this}._call({arguments}, {self._ids(method.ids)})"
        else:
            kind = str if isinstance(method.ids, TextIds) else type(method.ids[0])
            returns = self._builtin(kind.__name__)
            statement = f"return await {this}._send({arguments}, {self._ids(method.ids)})"
        listed = ", ".join([this, *parameters])
        if len(listed) > 40:
            listed = "".join(f"\n        {each}," for each in [this, *parameters]) + "\n    "
        head = f"    async def {self._methods[command.type]}({listed}) -> {returns}:"
        return f"{head}\n{docstring(_about(command, notes), 8)}\n        {statement}"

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
        if body.open:
            extra = free_name("extra", names.values())
            parameters.append(f"{extra}: Mapping[{self._builtin('str')}, Any] | None = None")
            items.insert(0, f"**({extra} or {{}})")
            notes.append(f"- `{extra}`: Keys that the spec does not name.")
        this = free_name("self", names.values())
        return this, ["*", *parameters] if parameters else [], _dict(items), notes

    def _ids(self, ids: Ids) -> str:
        """The name of the constant that holds them."""
        return self._id_names.setdefault(ascii(ids), f"_IDS_{len(self._id_names) + 1}")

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


def _about(command: Message, notes: list[str]) -> str:
    refusals = [f"- `{code}`: {' '.join(why.split())}" for code, why in command.refusals.items()]
    paragraphs = [
        command.doc.strip() or f"Sends `{command.type}`.",
        command.deprecated and f"Deprecated: {command.deprecated}",
        "\n".join(notes),
        "\n".join(["Refusals:", *refusals]) if refusals else "",
    ]
    return "\n\n".join(filter(None, paragraphs))
