"""`protocol.connection`: the transport, and a WebSocket's address and handshake."""

import re
from dataclasses import replace
from typing import cast

from ...errors import quoted
from ...model.connection import PLACEHOLDER, Connection, Transport
from ...model.spec import Spec
from ...model.types import BooleanType, ConstType, EnumType, Field, NumberType, StringType
from ..define.definitions import Definitions
from ..define.entries import is_object
from ..define.scalars import prose
from ..define.topics import parameter_flaw
from ..read.nodes import Node
from ..report import Report

TOKEN = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_TOKEN_RULE = "use only ASCII letters, digits and ! # $ % & ' * + - . ^ _ ` | ~"
SET_BY_THE_HANDSHAKE = re.compile("host|upgrade|connection|sec-websocket-.*", re.IGNORECASE)
_ADDRESS_FLAWS = {
    r"^(?!wss?://[^/:]|/(?!/))": "start the address with ws:// or wss:// and a host, or with /",
    r"\?": "leave the query out of the address, and list its keys under 'parameters'",
    r"^wss?://[^/]*@": "leave user names and passwords out of the address; use 'headers'",
    r"[^A-Za-z0-9._~:/\[\]@!$&'()*+,;=%{}-]": "percent-encode what a URL cannot hold, as in %20",
}
Scalar = StringType | NumberType | BooleanType | EnumType | ConstType


def with_connection(spec: Spec, protocol: Node, types: Definitions) -> Spec:
    node, report = protocol["connection"], types.report
    if "connection" not in protocol:
        return spec
    connection = Connection(
        node.position,
        cast(Transport, node["transport"].text or "websocket"),
        prose(node["address"], report),
        _scalars(spec, node["parameters"], "parameter", types),
        _scalars(spec, node["headers"], "header", types),
        prose(node["subprotocol"], report),
    )
    if connection.transport == "websocket":
        _check_address(connection, node, report)
        _check_handshake(connection, node, report)
    else:
        for key in filter(node.__contains__, ("address", "parameters", "headers", "subprotocol")):
            report.add(node.key(key), f"only 'transport: websocket' has '{key}'; remove it")
        for message in spec.binary.values():
            problem = f"'transport: {connection.transport}' carries only JSON"
            report.add(message.position, f"{problem}; a binary message needs 'websocket'")
    return replace(spec, protocol=replace(spec.protocol, connection=connection))


def _scalars(spec: Spec, node: Node, what: str, types: Definitions) -> tuple[Field, ...]:
    report, before = types.report, len(types.report.problems)
    fields = types.fields("", node)
    typed = len(report.problems) == before and node.is_whole and not types.incomplete
    for field in fields:
        written = node[field.name]
        is_scalar = all(isinstance(each, Scalar) for each in spec.alternatives(field.type))
        if is_object(written) or (typed and not is_scalar):
            report.add(
                field.position,
                f"the {what} {quoted(field.name)} travels as text, so make it a string, a number, "
                "a boolean or an enum; if it may be left out, write 'optional: true'",
            )
        for key in filter(written.__contains__, ("formerly", "null_is_absent")):
            report.add(written.key(key), f"'{key}' is for the fields of frames; remove it")
        if not (field.name and field.name.isprintable()):
            report.add(field.position, f"a {what}'s name must be one line of visible text")
    return fields


def address_flaw(address: str) -> str:
    flaws = (flaw for pattern, flaw in _ADDRESS_FLAWS.items() if re.search(pattern, address))
    return next(flaws, "") or parameter_flaw(address)


def _check_address(connection: Connection, node: Node, report: Report) -> None:
    address, at = connection.address, node["address"].position
    if address and (flaw := address_flaw(address)):
        report.add(at, flaw)
        return
    declared = {each.name: each for each in connection.parameters}
    for name in PLACEHOLDER.findall(address):
        if name not in declared:
            hint = report.suggestion(name, declared) or f"; add parameters: {{{name}: string}}"
            if node.is_whole:
                report.add(at, f"the address names an undeclared parameter {quoted(name)}{hint}")
        elif declared[name].optional and not declared[name].default and node.is_whole:
            problem = f"the address needs {quoted(name)}; give it a 'default', or remove 'optional'"
            report.add(declared[name].position, problem)


def _check_handshake(connection: Connection, node: Node, report: Report) -> None:
    by_lower: dict[str, Field] = {}
    for header in connection.headers:
        name = quoted(header.name)
        if not TOKEN.fullmatch(header.name):
            report.add(header.position, f"{name} cannot name a header; {_TOKEN_RULE}")
        elif SET_BY_THE_HANDSHAKE.fullmatch(header.name):
            is_protocol = header.name.lower() == "sec-websocket-protocol"
            advice = "write 'subprotocol: NAME'" if is_protocol else "remove it"
            report.add(header.position, f"the WebSocket's handshake sets {name} itself; {advice}")
        elif (first := by_lower.setdefault(header.name.lower(), header)) is not header:
            problem = f"{name} and {quoted(first.name)} are one header, since case does not count"
            report.add(header.position, f"{problem}; keep only one")
    if connection.subprotocol and not TOKEN.fullmatch(connection.subprotocol):
        problem = f"{quoted(connection.subprotocol)} cannot name a subprotocol"
        report.add(node["subprotocol"].position, f"{problem}; {_TOKEN_RULE}")
