"""The part of a generated package that is the same for every spec.

It is written in TypeScript, and a package must hold JavaScript. It uses only syntax that can be
erased, so cutting the types out is all the compiling it needs, and that takes no Node.js.
Only the runtime passes through here, and a test holds the result to what `tsc` makes of it.
"""

import functools
from collections.abc import Callable
from importlib.resources import files

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from ...model.spec import Spec
from ..target import Files

# A package's declarations import only these.
_TYPES_ONLY, _PUBLIC_CLASSES = "api", "errors"
_ONLY_FOR_PIPES = ("runtime/framing.js", "runtime/pipes.js")

_TYPE_STATEMENTS = {"ambient_declaration", "interface_declaration", "type_alias_declaration"}
_TYPE_SYNTAX = {
    *("type_annotation", "type_predicate_annotation", "type_arguments", "type_parameters"),
    *("implements_clause", "override_modifier", "readonly"),
}
_ASSERTIONS = {"as_expression", "non_null_expression"}
_MARKED = {"optional_parameter", "public_field_definition", "variable_declarator"}


def emit(spec: Spec) -> Files:
    unused = () if spec.protocol.may_use_stdio else _ONLY_FOR_PIPES
    return {path: text for path, text in modules().items() if path not in unused}


@functools.cache
def modules() -> Files:
    parser = Parser(Language(tree_sitter_typescript.language_typescript()))
    written = {}
    for file in sorted((files("wiresmith.templates") / "typescript/runtime").iterdir(), key=str):
        name, _, suffix = file.name.partition(".")
        if suffix != "ts":
            continue
        source = file.read_text(encoding="utf-8").encode()
        module = parser.parse(source).root_node
        if name != _TYPES_ONLY:
            written[f"runtime/{name}.js"] = _rewritten(source, module, _as_javascript)
        if name in (_TYPES_ONLY, _PUBLIC_CLASSES):
            written[f"runtime/{name}.d.ts"] = _rewritten(source, module, _as_declaration)
    return {path: f"{text.decode()}\n" for path, text in written.items()}


def _rewritten(source: bytes, node: Node, rule: Callable[[Node], Node | bytes]) -> bytes:
    """The node's text, with its layout and comments. The rule says what stands for each node."""
    kept = rule(node)
    if isinstance(kept, bytes):
        return kept
    if kept is not node:
        return _rewritten(source, kept, rule)
    if not node.child_count:
        return source[node.start_byte : node.end_byte]
    pieces, space, end = [], b"", node.start_byte
    for child in node.children:
        # Of the spaces around what is cut, the widest stays.
        space, end = max(space, source[end : child.start_byte], key=len), child.end_byte
        if text := _rewritten(source, child, rule):
            pieces += [space, text]
            space = b""
    return b"".join(pieces).strip()


def _as_javascript(node: Node) -> Node | bytes:
    is_mark = node.type in ("?", "!") and node.parent and node.parent.type in _MARKED
    if is_mark or node.type in _TYPE_SYNTAX or _is_about_types(node):
        return b""
    if node.type == "parenthesized_expression" and node.children[1].type == "as_expression":
        operand = node.children[1].children[0]
        return operand if operand.type in ("identifier", "member_expression") else node
    return node.children[0] if node.type in _ASSERTIONS else node


def _is_about_types(node: Node) -> bool:
    """Whether it is a statement that only the compiler reads, or the comment on one."""
    if node.type == "comment" and (below := node.next_sibling):
        return below.start_point.row == node.end_point.row + 1 and _is_about_types(below)
    if node.type in ("import_statement", "export_statement"):
        return node.children[1].type in ("type", *_TYPE_STATEMENTS)
    return node.type in _TYPE_STATEMENTS


def _as_declaration(node: Node) -> Node | bytes:
    """Enough for types, and for classes that have only fields and a constructor."""
    if node.type == "method_definition":
        return b"constructor(%s);" % b", ".join(map(_parameter, node.children[1].named_children))
    return node


def _parameter(node: Node) -> bytes:
    """One that has a default value is optional."""
    text, has_default, _ = (node.text or b"").partition(b" = ")
    return text.replace(b":", b"?:", 1) if has_default else text
