"""A command's example frame as the call that sends it, in each generated client.

The names come from the clients' own emitters. What a client fills in itself, such as ids and
constants, is left out of the call.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache

from ...casing import free_name
from ...model.reading import EXACT
from ...model.spec import Message, Spec
from ...model.types import (
    AnyType,
    Field,
    Json,
    ListType,
    MapType,
    NullType,
    ObjectType,
    Ref,
    StringType,
    TupleType,
    Type,
    UnionType,
)
from ...values.checker import Checker
from ...values.readers import type_schema
from ...values.samples import MAX_SHOWN_SIZE, NoSample, Samples
from ..clients import constants, plan_role
from ..python.client import connect_keywords, envelope_keywords, method_names
from ..python.distribution import import_name
from ..python.formats import checked_format
from ..python.names import attributes, class_name
from ..target import UNSET, Package
from ..typescript import names as typescript_names
from ..typescript.declarations import key, literal
from ..typescript.package import package_name

_WIDTH = 44
_MOCK_URL = "ws://127.0.0.1:8765"
_MOCK_ARGV = ["wiresmith", "mock", "--stdio"]
_PARSERS = {
    "uuid": ("uuid", "UUID", "UUID"),
    "date": ("datetime", "date", "date.fromisoformat"),
    "date-time": ("datetime", "datetime", "datetime.fromisoformat"),
}


def _listed(opening: str, items: Iterable[str], closing: str, indent: str = "    ") -> str:
    """On one line if that is short, or else with a line for each item."""
    items = list(items)
    line = ", ".join(items)
    if not items:
        return opening.strip() + closing.strip()
    if len(opening + line) <= _WIDTH and "\n" not in line:
        return opening + line + closing
    body = "".join(f"\n{each},".replace("\n", f"\n{indent}") for each in items)
    return f"{opening.strip()}{body}\n{closing.strip()}"


def _typescript(value: Json) -> str:
    if isinstance(value, dict):
        return _listed("{ ", (f"{key(k)}: {_typescript(v)}" for k, v in value.items()), " }", "  ")
    if isinstance(value, list):
        return _listed("[", map(_typescript, value), "]", "  ")
    return literal(value)


class Snippets:
    def __init__(self, spec: Spec, packages: Mapping[str, Package]) -> None:
        self._spec = spec
        self.module = import_name(spec, packages.get("python", UNSET))
        self.npm_package = package_name(spec, packages.get("typescript", UNSET))
        self._plan = plan_role(spec, "command")
        self._keywords = envelope_keywords(spec, self._plan)
        self._python = method_names(spec)
        self._typescript = typescript_names.method_names(spec)
        connection = spec.protocol.connection
        self.over_stdio = connection is not None and connection.transport != "websocket"
        self._handshake = None if self.over_stdio else connection
        self._opener = "spawn" if self.over_stdio else "connect"
        self._mock = json.dumps(_MOCK_ARGV if self.over_stdio else _MOCK_URL)

    def python(self, command: Message, frame: Json) -> str:
        envelope, payload = self._parts(command, frame)
        values = _PythonValues(self._spec, self.module)
        body = self._spec.resolve(Ref(command.payload))
        if isinstance(body, ObjectType) and isinstance(payload, dict):
            arguments = values.keywords(body, payload)
        else:
            arguments = [values.of(payload, Ref(command.payload))]
        given = [f"{self._keywords[f.name]}={values.of(v, f.type)}" for f, v in envelope]
        using = f"scoped = client.using({', '.join(given)})\n" if given else ""
        method = f"{'scoped' if given else 'client'}.{self._python[command.type]}("
        if command.stream:
            call = _listed(f"async with {method}", arguments, ")")
            call += " as stream:\n    async for frame in stream:\n        print(frame)"
        else:
            call = _listed(f"{self._result(command, '')}await {method}", arguments, ")")
        return values.imports() + using + call

    def typescript(self, command: Message, frame: Json) -> str:
        envelope, payload = self._parts(command, frame)
        given = ", ".join(f"{key(field.name)}: {_typescript(value)}" for field, value in envelope)
        using = f"const scoped = client.using({{ {given} }});\n" if given else ""
        method = self._plan.methods[command.type]
        data = "" if payload == {} and method.may_be_empty else _typescript(payload)
        call = f"await {'scoped' if given else 'client'}.{self._typescript[command.type]}({data});"
        if command.stream:
            loop = "for await (const frame of stream) {\n  console.log(frame);\n}"
            return f"{using}const stream = {call}\n{loop}"
        return using + self._result(command, "const ") + call

    def python_opening(self) -> tuple[str, str]:
        """Any imports, and the expression that connects a client to the mock."""
        values, arguments = _PythonValues(self._spec, self.module), [self._mock]
        if connection := self._handshake:
            keywords = connect_keywords(connection, self._keywords.values())
            for names, fields in zip(keywords, (connection.query, connection.headers), strict=True):
                fixed = constants(self._spec, fields)
                given = self._required(field for field in fields if field.name not in fixed)
                arguments += (f"{names[f.name]}={values.of(v, f.type)}" for f, v in given)
        opener = free_name(self._opener, self._python.values())
        return values.imports(), _listed(f"Client.{opener}(", arguments, ")")

    def typescript_opening(self) -> str:
        """The expression that connects a client to the mock."""
        options: dict[str, Json] = {}
        if connection := self._handshake:
            for name, fields in (("parameters", connection.query), ("headers", connection.headers)):
                if given := self._required(fields):
                    options[name] = {field.name: value for field, value in given}
        opener = free_name(self._opener, self._typescript.values())
        return f"Client.{opener}({self._mock}{f', {_typescript(options)}' if options else ''})"

    def _required(self, fields: Iterable[Field]) -> list[tuple[Field, Json]]:
        """With an example of each. One that is too large to show is left to the reader."""
        samples, given = Samples(self._spec, MAX_SHOWN_SIZE), []
        for field in fields:
            if not field.optional:
                with suppress(NoSample):
                    given.append((field, samples.of_field(field)))
        return given

    def _result(self, command: Message, declaration: str) -> str:
        null = command.returns and isinstance(self._spec.resolve(command.returns), NullType)
        gives = command.answered_by or (command.returns and not null)
        return f"{declaration}result = " if gives else ""

    def _parts(self, command: Message, frame: Json) -> tuple[list[tuple[Field, Json]], Json]:
        """The envelope's values and the payload, as far as a program gives them."""
        framing, filled = self._spec.framings["command"], self._plan.methods[command.type].filled
        if not isinstance(frame, dict):
            return [], frame
        payload = (
            frame
            if command.whole_frame
            else framing.payload_of(frame, self._spec.envelope_of(command))
        )
        if isinstance(payload, dict):
            payload = {name: value for name, value in payload.items() if name not in filled}
        fields = () if command.whole_frame else self._plan.envelope
        given = (f for f in fields if frame.get(f.name) is not None)
        return [(field, frame[field.name]) for field in given], payload


class _PythonValues:
    """JSON as the Python values that a type checker takes: objects become models."""

    def __init__(self, spec: Spec, module: str) -> None:
        self._spec, self._module = spec, module
        self._checker = cache(self._checker_of)
        self._imported: dict[str, set[str]] = {}

    def imports(self) -> str:
        modules = sorted(self._imported.items())
        lines = "".join(f"from {each} import {', '.join(sorted(n))}\n" for each, n in modules)
        return lines and f"{lines}\n"

    def keywords(self, body: ObjectType, payload: dict[str, Json]) -> list[str]:
        """A method's arguments."""
        names, fixed = attributes(body.fields), constants(self._spec, body.fields)
        fields = [f for f in body.fields if f.name in payload and f.name not in fixed]
        arguments = [f"{names[f.name]}={self.of(payload[f.name], f.type)}" for f in fields]
        if extra := {name: value for name, value in payload.items() if name not in names}:
            arguments.append(f"{free_name('extra', names.values())}={self.of(extra, AnyType())}")
        return arguments

    def of(self, value: Json, type_: Type) -> str:
        options = list(self._alternatives(type_))
        if isinstance(value, list):
            for _, each in options:
                if isinstance(each, TupleType) and self._checker(each).accepts(value):
                    words = [self.of(v, each.item_at(i) or AnyType()) for i, v in enumerate(value)]
                    return f"({words[0]},)" if len(words) == 1 else _listed("(", words, ")")
            items = tuple(each.item for _, each in options if isinstance(each, ListType))
            return _listed("[", (self.of(each, UnionType(items)) for each in value), "]")
        if isinstance(value, dict):

            def fits(shape: str) -> bool:
                # The example is valid, so only a union's members need telling apart.
                return len(options) == 1 or self._checker(Ref(shape)).accepts(value)

            for name, each in options:
                if name and isinstance(each, ObjectType) and fits(name):
                    return self._model(name, each, value)
            inner = UnionType(tuple(each.value for _, each in options if isinstance(each, MapType)))
            pairs = (f"{self.of(k, AnyType())}: {self.of(v, inner)}" for k, v in value.items())
            return _listed("{", pairs, "}")
        if not isinstance(value, str):
            return repr(value)
        text = json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)
        formats = [checked_format(each) for _, each in options if isinstance(each, StringType)]
        if len(formats) == 1 and formats[0] in _PARSERS:
            module, name, parser = _PARSERS[formats[0]]
            self._imported.setdefault(module, set()).add(name)
            return f"{parser}({text})"
        return text

    def _model(self, shape: str, body: ObjectType, value: dict[str, Json]) -> str:
        name, names = class_name(shape), attributes(body.fields)
        self._imported.setdefault(self._module, set()).add(name)
        if not value.keys() <= names.keys():
            return _listed(f"{name}.model_validate(", [self.of(value, AnyType())], ")")
        fields = (field for field in body.fields if field.name in value)
        arguments = (f"{names[f.name]}={self.of(value[f.name], f.type)}" for f in fields)
        return _listed(f"{name}(", arguments, ")")

    def _alternatives(self, type_: Type) -> Iterator[tuple[str | None, Type]]:
        """As `Spec.alternatives`, with the name of each one's shape."""
        name = None
        while isinstance(type_, Ref):
            name, type_ = type_.name, self._spec.shapes[type_.name].type
        if isinstance(type_, UnionType):
            for member in type_.members:
                yield from self._alternatives(member)
        else:
            yield name, type_

    def _checker_of(self, type_: Type) -> Checker:
        return Checker(type_schema(self._spec, type_, EXACT))
