"""Pairs of specs, and the verdict that the definitions of the three parties demand.

A verdict is a letter for each broken party: (S)enders, (R)eaders, (L)ogs. A capital means that a
frame shows the break, so the finding must hold a witness. `-` is a safe change.
"""

import pytest

from support.specs import load_text
from wiresmith.breaking import Rule, compare
from wiresmith.breaking.report.policy import Policy

# A payload's verdicts: in an event with strict readers, with tolerant ones, and in a command.
WIDER = "R R -"
NARROWER = "L L S"
OTHER = "RL RL S"
MEANING = "rl rl s"
SAFE = "- - -"


def fields(text, shapes="", also=""):
    return f"{{fields: {{{text}}}, {also}}}", shapes


def x(text, shapes=""):
    return fields(f"x: {{{text}}}", shapes)


def typed(expression, shapes=""):
    return x(f'type: "{expression}"', shapes)


def matching(pattern, limits=""):
    return x(f"type: string, pattern: '{pattern}', {limits}")


def choice(names, chosen):
    declared = ", ".join(f"{name}: {{type: string, optional: true}}" for name in names)
    return fields(declared, also=f"exactly_one_of: [{', '.join(chosen)}]" if chosen else "")


def tagged(*members, cat="string", also=""):
    shapes = {
        "Cat": f"{{fields: {{kind: {{const: cat}}, name: {{type: {cat}}}}}}}",
        "Dog": "{fields: {kind: {const: dog}}}",
        "Eel": "{fields: {kind: {const: eel}}}",
    }
    listed = ", ".join(f"{name}: {shapes[name]}" for name in members)
    return typed("Pet", f"Pet: {{one_of: [{', '.join(members)}], tag: kind, {also}}}, {listed}")


def tree(leaf, name="Node"):
    node = f'{{fields: {{children: {{type: "{name}[]"}}, leaf: {{type: Leaf, optional: true}}}}}}'
    return typed(name, f"{name}: {node}, Leaf: {{fields: {{value: {{type: {leaf}}}}}}}")


def boxed(expression, name="Box"):
    return typed(name, f'{name}: {{fields: {{value: {{type: "{expression}"}}}}}}')


EMPTY = fields("")
STRING, INTEGER = typed("string"), typed("integer")
OPTIONAL = x("type: string, optional: true")
RENAMED = fields("y: {type: string, formerly: [x]}")
TWINS = "A: {fields: {n: integer}}, B: {fields: {n: integer}}"
AB, ABC = x("enum: [a, b]"), x("enum: [a, b, c]")
OPEN_AB, OPEN_ABC = x("enum: [a, b], open: true"), x("enum: [a, b, c], open: true")

# fmt: off
PAYLOADS = {
    "gains an optional field": (EMPTY, OPTIONAL, "field-added", "R - -"),
    "gains a required field": (EMPTY, STRING, "field-added", "RL L S"),
    "loses an optional field": (OPTIONAL, EMPTY, "field-removed", "L - S"),
    "loses a required field": (STRING, EMPTY, "field-removed", "RL R S"),
    "renames a field": (STRING, RENAMED, "field-renamed", WIDER),
    "undoes a rename": (RENAMED, STRING, "field-renamed", NARROWER),
    "requires a field": (OPTIONAL, STRING, "field-made-required", NARROWER),
    "makes a field optional": (STRING, OPTIONAL, "field-made-optional", WIDER),
    "gains a choice": (choice("ab", ""), choice("ab", "ab"), "choice-changed", NARROWER),
    "loses a choice": (choice("ab", "ab"), choice("ab", ""), "choice-changed", WIDER),
    "draws a field into a choice": (
        choice("abc", "ab"), choice("abc", "abc"), "choice-changed", OTHER),
    "gains an alternative": (choice("ab", "ab"), choice("abc", "abc"), "field-added", WIDER),
    "loses an alternative": (choice("abc", "abc"), choice("ab", "ab"), "field-removed", NARROWER),
    "gains an enum value": (AB, ABC, "enum-value-added", WIDER),
    "loses an enum value": (ABC, AB, "enum-value-removed", NARROWER),
    "gains a value in an open enum": (OPEN_AB, OPEN_ABC, "enum-value-added", SAFE),
    "loses a value in an open enum": (OPEN_ABC, OPEN_AB, "enum-value-removed", "- - s"),
    "opens an enum": (AB, OPEN_AB, "type-widened", WIDER),
    "closes an enum": (OPEN_AB, AB, "type-narrowed", NARROWER),
    "turns an enum into a string": (AB, STRING, "type-widened", WIDER),
    "turns a string into an enum": (STRING, AB, "type-narrowed", NARROWER),
    "allows null": (STRING, typed("string | null"), "type-widened", WIDER),
    "refuses null": (typed("string | null"), STRING, "type-narrowed", NARROWER),
    "allows fractions": (INTEGER, typed("number"), "type-widened", WIDER),
    "refuses fractions": (typed("number"), INTEGER, "type-narrowed", NARROWER),
    "allows anything": (STRING, typed("any"), "type-widened", WIDER),
    "types a free object": (typed("object"), typed("map<string>"), "type-narrowed", NARROWER),
    "changes a type": (STRING, INTEGER, "type-changed", OTHER),
    "changes a const": (x("const: a"), x("const: b"), "type-changed", OTHER),
    "turns 1 into true": (x("const: 1"), x("const: true"), "type-changed", OTHER),
    "turns a value into a list": (STRING, typed("string[]"), "type-changed", OTHER),
    "turns a list into a map": (typed("string[]"), typed("map<string>"), "type-changed", OTHER),
    "changes a map's values": (typed("map<string>"), typed("map<integer>"), "type-changed", OTHER),
    "widens deep in lists and maps": (
        typed("map<integer[]>[]"), typed("map<number[]>[]"), "type-widened", WIDER),
    "lets a list mix its items": (
        typed("string[] | integer[]"), typed("(string | integer)[]"), "type-widened", WIDER),
    "changes deep in a recursive shape": (tree("string"), tree("integer"), "type-changed", OTHER),
    "widens a recursive alias": (
        typed("J", 'J: {type: "string | J[]"}'), typed("J", 'J: {type: "string | null | J[]"}'),
        "type-widened", WIDER),
    "gains a union member": (
        tagged("Cat", "Dog"), tagged("Cat", "Dog", "Eel"), "type-widened", WIDER),
    "loses a union member": (
        tagged("Cat", "Dog", "Eel"), tagged("Cat", "Dog"), "type-narrowed", NARROWER),
    "changes inside a union member": (
        tagged("Cat", "Dog"), tagged("Dog", "Cat", cat="integer"), "type-changed", OTHER),
    "gains a pattern": (STRING, matching("^[a-z]+$"), "limit-tightened", NARROWER),
    "loses a pattern": (matching("^[a-z]+$"), STRING, "limit-loosened", WIDER),
    "widens a pattern": (matching("^[a-z]+$"), matching("^[a-z0-9]+$"), "limit-loosened", WIDER),
    "anchors a pattern": (matching("^ab"), matching("^ab$"), "limit-tightened", NARROWER),
    "changes a pattern": (matching("^a+$"), matching("^b+$"), "limit-changed", OTHER),
    "lets a pattern take newlines": (matching("^.*$"), STRING, "limit-loosened", WIDER),
    "raises a maximum": (
        x("type: integer, maximum: 5"), x("type: integer, maximum: 6"), "limit-loosened", WIDER),
    "excludes a bound": (
        x("type: number, minimum: 0"), x("type: number, exclusive_minimum: 0"),
        "limit-tightened", NARROWER),
    "shifts a range": (
        x("type: integer, minimum: 0, maximum: 5"), x("type: integer, minimum: 1, maximum: 6"),
        "limit-changed", OTHER),
    "limits a length": (STRING, x("type: string, max_length: 40"), "limit-tightened", NARROWER),
    "refuses an empty list": (
        typed("string[]"), x('type: "string[]", min_items: 1'), "limit-tightened", NARROWER),
    "allows a longer list": (
        x('type: "string[]", max_items: 2'), x('type: "string[]", max_items: 3'),
        "limit-loosened", WIDER),
    "changes a default": (
        x("type: integer, optional: true, default: 1"),
        x("type: integer, optional: true, default: 2"), "default-changed", OTHER),
    "changes a default from 1 to true": (
        x("type: any, optional: true, default: 1"),
        x("type: any, optional: true, default: true"), "default-changed", OTHER),
    "changes a unit": (
        x("type: number, unit: s"), x("type: number, unit: ms"), "unit-changed", OTHER),
    "drops a unit": (x("type: number, unit: s"), typed("number"), "unit-changed", OTHER),
    "drops a former name": (RENAMED, fields("y: string"), "former-name-dropped", "l l -"),
    "reorders members that overlap": (
        typed("A | B", TWINS), typed("B | A", TWINS), "misread", OTHER),
    "states a unit": (typed("number"), x("type: number, unit: ms"), "unit-changed", SAFE),
    "deprecates a field": (STRING, x("type: string, deprecated: Use y."), "deprecated", SAFE),
    "opens": (STRING, fields("x: string", also="open: true"), "type-widened", "R - -"),
    "closes": (fields("x: string", also="open: true"), STRING, "type-narrowed", "L - S"),
    "declares a key of an open object": (
        fields("", also="open: true"),
        fields("x: {type: string, optional: true}", also="open: true"),
        "field-declared", SAFE),
    "gains an integer": (x("enum: [1, 2]"), x("enum: [1, 2, 3]"), "enum-value-added", WIDER),
    "opens an enum of integers": (
        x("enum: [0]"), x("enum: [0], open: true"), "type-widened", WIDER),
    "opens a union": (
        tagged("Cat", "Dog"), tagged("Cat", "Dog", also="open: true"), "type-widened", WIDER),
    "gains a checked format": (
        STRING, x("type: string, format: date-time"), "limit-tightened", NARROWER),
    "changes a checked format": (
        x("type: string, format: date"), x("type: string, format: uuid"), "limit-changed", OTHER),
    "gains a label": (INTEGER, x("type: integer, format: int64"), "format-changed", SAFE),
    "frees a name": (fields("", also="reserved: [x]"), EMPTY, "reservation-dropped", SAFE),
    "frees a value": (x("enum: [a, b], reserved: [c]"), AB, "reservation-dropped", SAFE),
    "marks a field": (STRING, x("type: string, unstable: true"), "made-unstable", MEANING),
    "marks a type by extracting it": (
        STRING, typed("T", "T: {type: string, unstable: true}"), "made-unstable", MEANING),
    "unmarks a field": (x("type: string, unstable: true"), STRING, "made-stable", SAFE),
    "renames a shape": (boxed("string"), boxed("string", "Crate"), "shape-renamed", SAFE),
    "renames a recursive shape": (tree("string"), tree("string", "Twig"), "shape-renamed", SAFE),
}

RESPELLINGS = {
    "an enum is extracted": (AB, typed("Letter", "Letter: {enum: [a, b]}")),
    "a field moves to a base": (STRING, fields("", "B: {fields: {x: string}}", "extends: B")),
    "an object moves in place": (boxed("string"), x("fields: {value: string}")),
    "an enum is inlined": (typed("Letter", "Letter: {enum: [a, b]}"), AB),
    "an enum is reordered and documented": (AB, x("enum: {b: Second., a: First.}")),
    "a const becomes an enum of one": (x("const: a"), x("enum: [a]")),
    "an enum becomes a pattern": (AB, matching("^[ab]$")),
    "an enum is split in two": (AB, typed("A | B", "A: {const: a}, B: {const: b}")),
    "a boolean is spelled out": (
        typed("boolean"), typed("Y | N", "Y: {const: true}, N: {const: false}")),
    "alternatives are reordered": (typed("string | null"), typed("null | string")),
    "tagged members are reordered": (tagged("Cat", "Dog"), tagged("Dog", "Cat")),
    "a member adds nothing": (typed("number"), typed("number | integer")),
    "a range is split in two": (
        INTEGER, typed("A | B", "A: {type: integer, maximum: 0}, B: {type: integer, minimum: 1}")),
    "a pattern is respelled": (matching("^[0-9]+$"), matching(r"^\d\d*$")),
    "a pattern matches everything": (STRING, matching("a*")),
    "a length moves into a pattern": (matching("^a*$", "max_length: 3"), matching("^a{0,3}$")),
    "an integer's bound is respelled": (
        x("type: integer, minimum: 1"), x("type: integer, exclusive_minimum: 0")),
    "a limit excludes nothing": (STRING, x("type: string, min_length: 0")),
    "object becomes map<any>": (typed("object"), typed("map<any>")),
    "an alias is put between": (typed("string[]"), typed("Name[]", "Name: {type: string}")),
    "a recursive alias is unrolled": (
        typed("J", 'J: {type: "null | J[]"}'), typed("J", 'J: {type: "null | (null | J[])[]"}')),
    "fields are reordered": (choice("ab", "ab"), choice("ba", "ba")),
    "a default is respelled": (
        x("type: number, optional: true, default: 2"),
        x("type: number, optional: true, default: 2.0")),
    "a doc is added": (STRING, x("type: string, doc: A name.")),
    "an unused shape changes": (
        typed("string", "U: {type: string}"), typed("string", "U: {type: integer}")),
}

PING = "commands: {ping: {}}\n"
PONG = "events: {pong: {}}\n"
ID = "{id: {type: string}}"
TRACE = "{trace: {type: string, optional: true}}"


def ping(text):
    return f"{PONG}commands: {{ping: {{{text}}}}}"


def enveloped(direction, text):
    return PING + PONG, f"envelopes: {{{direction}: {text}}}"


def costly(letter):
    return ping(f"fields: {{x: {{type: string, pattern: '^[ab]*{letter}[ab]{{40}}$'}}}}")


def answering(returns="", value="result"):
    text = f"""commands: {{ask: {{{returns}}}}}
events: {{answer: {{fields: {{id: integer, result: any, other: any}}}}}}"""
    result = f"{{event: answer, id: data.id, value: data.{value}}}"
    return text, f"envelopes: {{command: {{id: integer}}}}, replies: {{id: id, result: {result}}}"


def whole(*names):
    listed = ", ".join(f"{name.lower()}.x: {{frame: {name}}}" for name in names)
    return f"events: {{{listed}}}\nshapes: {{Some: {{type: object}}, All: {{type: any}}}}"


def flat(envelope, payload):
    text = f"events: {{pong: {{fields: {payload}}}}}"
    return text, f"frames: {{flat: true}}, envelopes: {{event: {envelope}}}"


# Verdicts with strict readers, and with tolerant ones.
PROTOCOLS = {
    "a new event": (PING, PING + PONG, "message-added", "R -"),
    "a new command": (PONG, PING + PONG, "message-added", "- -"),
    "an event goes": (PING + PONG, PING, "message-removed", "rL r"),
    "a command goes": (PING + PONG, PONG, "message-removed", "S S"),
    "another scope": (ping("scope: call"), ping("scope: agent"), "scope-changed", "s s"),
    "lands as more": (ping(""), ping("lands_as: [pong]"), "lands-as-added", "- -"),
    "lands as less": (ping("lands_as: [pong]"), ping(""), "lands-as-removed", "s s"),
    "turns ephemeral": (PONG, "events: {pong: {ephemeral: true}}", "ephemeral-changed", "l l"),
    "turns durable": ("events: {pong: {ephemeral: true}}", PONG, "ephemeral-changed", "- -"),
    "a new refusal": (ping(""), ping("refusals: {busy: Later.}"), "refusals-changed", "- -"),
    "a refusal goes": (ping("refusals: {busy: Later.}"), ping(""), "refusal-removed", "s s"),
    "a deprecated command": (ping(""), ping("deprecated: Use pong."), "deprecated", "- -"),
    "another package": (PONG, (PONG, "package: other"), "protocol-changed", "- -"),
    "events gain an optional envelope field": (
        PING + PONG, enveloped("event", TRACE), "field-added", "R -"),
    "events lose an envelope field": (enveloped("event", ID), PING + PONG, "field-removed", "RL R"),
    "commands need an envelope field": (
        PING + PONG, enveloped("command", ID), "field-added", "S S"),
    "an envelope field changes its type": (
        enveloped("event", ID), enveloped("event", "{id: {type: integer}}"),
        "type-changed", "RL RL"),
    "another tag": (PING + PONG, (PING + PONG, "frames: {tag: t}"), "layout-changed", "SRL SRL"),
    "an optional payload": (
        PING + PONG, (PING + PONG, "frames: {payload_optional: true}"),
        "field-made-optional", "R R"),
    "a flat field goes": (flat(TRACE, ID), flat(TRACE, "{}"), "field-removed", "RL R"),
    "a flat envelope changes": (
        flat(ID, "{}"), flat("{id: integer}", "{}"), "type-changed", "RL RL"),
    "a catch-all comes first": (
        whole("Some", "All"), whole("All", "Some"), "message-shadowed", "RL RL"),
    "a whole frame that has no tag": (whole("Some"), whole("Some", "All"), "message-added", "R R"),
    "null no longer means absent": (
        (ping(f"fields: {TRACE}"), "null_is_absent: true"), ping(f"fields: {TRACE}"),
        "type-narrowed", "S S"),
    "a wider result": (
        answering("returns: integer"), answering("returns: number"), "type-widened", "R R"),
    "a narrower result": (
        answering("returns: number"), answering("returns: integer"), "type-narrowed", "- -"),
    "a stated result": (answering(), answering("returns: string"), "returns-stated", "- -"),
    "a result elsewhere": (answering(), answering(value="other"), "replies-changed", "s s"),
    "a marked command": (ping(""), ping("unstable: true"), "made-unstable", "s s"),
    "a type is freed": ((PONG, "reserved: [x]"), PONG, "reservation-dropped", "- -"),
    "a former name is dropped": (
        ping("fields: {y: {type: string, formerly: [x]}}"), ping("fields: {y: {type: string}}"),
        "former-name-dropped", "- -"),
}
# fmt: on


def spec(text, settings=""):
    text, more = text if isinstance(text, tuple) else (text, "")
    listed = ", ".join(filter(None, ["name: demo, version: 1.0.0", settings, more]))
    return load_text(f"protocol: {{{listed}}}\n{text}")


def carrying(payload, direction, settings):
    body, shapes = payload
    return spec(f"{direction}s: {{m: {body}}}\nshapes: {{{shapes}}}", settings)


def verdict(finding):
    assert set(finding.witnesses) <= set(finding.breaks)
    letters = (p[0].upper() if p in finding.witnesses else p[0] for p in finding.breaks)
    return finding.rule.id, "".join(letters) or "-"


def verdicts(old, new):
    return [verdict(each) for each in compare(old, new) if each.rule is not Rule.CODE_NAME_GONE]


# Commands are read strictly whatever `readers` says.
USES = [("event", "strict", 0), ("event", "tolerant", 1), ("command", "strict", 2)]
USES.append(("command", "tolerant", 2))


@pytest.mark.parametrize(("direction", "readers", "column"), USES)
@pytest.mark.parametrize("name", PAYLOADS)
def test_a_payload_that(name, direction, readers, column):
    *payloads, rule, expected = PAYLOADS[name]
    old, new = (carrying(each, direction, f"readers: {readers}") for each in payloads)
    assert verdicts(old, new) == [(rule, expected.split()[column])]


@pytest.mark.parametrize("direction", ["event", "command"])
@pytest.mark.parametrize("name", RESPELLINGS)
def test_the_wire_is_the_same_when(name, direction):
    old, new = (carrying(each, direction, "") for each in RESPELLINGS[name])
    assert [verdict(each) for each in compare(old, new) if each.changes_the_wire] == []


@pytest.mark.parametrize(("column", "readers"), [(0, "strict"), (1, "tolerant")])
@pytest.mark.parametrize("name", PROTOCOLS)
def test_a_protocol_with(name, column, readers):
    *texts, rule, expected = PROTOCOLS[name]
    old, new = (spec(each, f"readers: {readers}") for each in texts)
    assert verdicts(old, new) == [(rule, expected.split()[column])]


@pytest.mark.parametrize(
    "respelled",
    [
        flat("{}", "{id: string, trace: {type: string, optional: true}}"),
        flat("{id: string, trace: {type: string, optional: true}}", "{}"),
        """events: {pong: {frame: Whole}}
shapes:
  Whole: {fields: {type: {const: pong}, id: string, trace: {type: string, optional: true}}}""",
    ],
)
def test_another_layout_of_the_same_frames_keeps_the_wire(respelled):
    for pair in [(flat(TRACE, ID), respelled), (respelled, flat(TRACE, ID))]:
        assert not any(each.changes_the_wire for each in compare(*map(spec, pair)))


def test_a_refused_result_is_shown_in_its_frame():
    (finding,) = compare(*(spec(answering(f"returns: {each}")) for each in ("string", "boolean")))
    frame = {"type": "answer", "data": {"id": 0, "result": False, "other": 0}}
    assert (finding.reaches, finding.witnesses) == (("result ask",), {"readers": frame})


def test_a_reserved_type_that_is_used_again_breaks():
    found = verdicts(spec(PONG, "reserved: [ping]"), spec(PING + PONG))
    assert found == [("reservation-dropped", "s"), ("message-added", "-")]


@pytest.mark.parametrize("after", ["{x: integer}", "{}", "{x: string, y: string}"])
def test_one_change_in_an_extended_shape_is_one_finding(after):
    users = "commands: {a: {extends: Base}, b: {extends: Base, fields: {z: string}}}"
    old, new = (
        spec(f"{users}\nshapes: {{Base: {{fields: {each}}}}}") for each in ("{x: string}", after)
    )
    (finding,) = compare(old, new)
    assert finding.path.startswith("shapes.Base.")
    assert (finding.breaks, finding.reaches) == (("senders",), ("command a", "command b"))


@pytest.mark.parametrize(
    ("marked", "fails"),
    [("", True), ("a", True), ("b", True), ("ab", False), ("s", False), ("f", False)],
)
def test_a_break_passes_only_if_the_baseline_marks_every_way_to_it(marked, fails):
    def of(type_, marked):
        a, b, s, f = ("unstable: true" if each in marked else "" for each in "absf")
        return spec(
            f"commands: {{a: {{data: Box, {a}}}, b: {{fields: {{x: {{type: Box, {b}}}}}}}}}\n"
            f"shapes: {{Box: {{fields: {{x: {{type: {type_}, {f}}}}}, {s}}}}}"
        )

    (finding,) = compare(of("string", marked), of("integer", marked))
    assert (finding.breaks, Policy().fails(finding)) == (("senders",), fails)
    assert all(Policy().fails(each) for each in compare(of("string", ""), of("integer", marked)))


def test_nothing_breaks_logs_where_no_events_are_stored():
    old, new = (carrying(each, "event", "stored_events: false") for each in (ABC, AB))
    assert verdicts(old, new) == [("enum-value-removed", "-")]


@pytest.mark.parametrize(
    ("before", "after", "payloads", "expected"),
    [
        ("readers: strict", "readers: tolerant", (EMPTY, OPTIONAL), ("field-added", "R", "r")),
        ("readers: tolerant", "readers: strict", (EMPTY, OPTIONAL), ("field-added", "-", "-")),
        ("readers: tolerant", "readers: strict", (OPTIONAL, EMPTY), ("field-removed", "L", "-")),
        (
            "stored_events: true",
            "stored_events: false",
            (ABC, AB),
            ("enum-value-removed", "L", "l"),
        ),
    ],
)
def test_old_readers_keep_their_settings_and_new_code_reads_the_logs(
    before, after, payloads, expected
):
    old, new = carrying(payloads[0], "event", before), carrying(payloads[1], "event", after)
    assert sorted(verdicts(old, new)) == sorted([expected[:2], ("protocol-changed", expected[2])])


def test_a_word_that_a_command_loses_as_its_enum_opens_breaks_senders():
    enums = x("enum: [cold, warm]"), x("enum: [blind, warm], open: true")
    found = verdicts(*(carrying(each, "command", "") for each in enums))
    assert found == [("enum-value-removed", "s"), ("type-widened", "-")]


def test_a_renamed_refusal_code_breaks_senders():
    old, new = (spec(ping(f"refusals: {{{code}: Later.}}")) for code in ("busy", "occupied"))
    assert verdicts(old, new) == [("refusal-removed", "s"), ("refusals-changed", "-")]


def test_a_former_name_may_go_where_no_events_are_stored():
    old, new = (
        carrying(p, "event", "stored_events: false") for p in (RENAMED, fields("y: string"))
    )
    assert verdicts(old, new) == [("former-name-dropped", "-")]


def test_a_rename_without_formerly_is_a_removal_and_an_addition():
    old, new = (carrying(each, "command", "") for each in (STRING, fields("y: {type: string}")))
    assert sorted(verdicts(old, new)) == [("field-added", "S"), ("field-removed", "S")]


def test_a_renamed_shape_hides_no_change_inside_it():
    old, new = (carrying(p, "command", "") for p in (boxed("string"), boxed("integer", "Crate")))
    assert verdicts(old, new) == [("type-changed", "S"), ("shape-renamed", "-")]


def test_a_shape_moved_to_another_file_is_no_change():
    event, shape = "events: {m: {data: Box}}\n", "shapes: {Box: {fields: {x: {type: string}}}}"
    assert compare(load_text(event + shape), load_text(event, other=shape)) == []


def test_one_change_in_a_shape_of_forty_messages_is_one_finding_that_lists_them():
    def with_values(values):
        users = ", ".join(f"m{n}: {{fields: {{x: {{type: Letter}}}}}}" for n in range(40))
        return spec(f"events: {{{users}}}\nshapes: {{Letter: {{enum: [{values}]}}}}")

    (finding,) = compare(with_values("a"), with_values("a, b"))
    assert verdict(finding) == ("enum-value-added", "R")
    assert set(finding.reaches) == {f"event m{n}" for n in range(40)}
    assert finding.witnesses["readers"]["data"] == {"x": "b"}


def test_a_shape_that_travels_both_ways_breaks_all_three():
    def of(type_):
        both = "events: {got: {data: Box}}\ncommands: {put: {data: Box}}\n"
        return spec(f"{both}shapes: {{Box: {{fields: {{x: {{type: {type_}}}}}}}}}")

    (finding,) = compare(of("string"), of("integer"))
    assert verdict(finding) == ("type-changed", "SRL")
    assert [frame["type"] for frame in finding.witnesses.values()] == ["put", "got", "got"]


@pytest.mark.parametrize(
    ("wide", "narrow"),
    [
        ("^.+$", "^.{1,1000}$"),
        ("^.{1,4096}$", "^.{1,2048}$"),
        (r"^[\w.+-]+@[a-z0-9.-]+$", r"^[\w.+-]{1,64}@[a-z0-9.-]{1,255}$"),
        (r"^[\w.]+@[a-z.-]+\.[a-z]{2,}$", r"^[\w.]+@[a-z.-]+\.[a-z]{2,63}$"),
        ("^[a-z0-9.-]+$", r"^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z]{2,63}$"),
        ("^(sk|pk)_[A-Za-z0-9]{32,256}$", "^sk_[A-Za-z0-9]{32,128}$"),
    ],
)
def test_patterns_with_long_counts_are_decided(wide, narrow):
    old, new = (carrying(matching(each), "event", "") for each in (wide, narrow))
    assert verdicts(old, new) == [("limit-tightened", "L")]


def test_a_long_limit_on_a_pattern_has_a_witness():
    old, new = matching("^[a-z]+$", "max_length: 200000"), matching("^[a-z]+$")
    (finding,) = compare(carrying(old, "event", ""), carrying(new, "event", ""))
    assert finding.witnesses["readers"]["data"] == {"x": "a" * 200_001}


def test_a_list_whose_limit_changes_is_spelled_with_its_items():
    old, new = typed("string[]"), x('type: "string[]", max_items: 2')
    (finding,) = compare(carrying(old, "event", ""), carrying(new, "event", ""))
    assert finding.message == "was `string[]`, and is now `string[] (max_items 2)`"


def test_what_cannot_be_decided_fails(monkeypatch):
    monkeypatch.setattr("wiresmith.breaking.search.automata.MAX_STEPS", 100_000)
    # The two match the same strings, so no frame can settle it, and the automaton has 2^41 states.
    assert verdicts(spec(costly("a")), spec(costly("(a|aa)"))) == [("undecided", "s")]


def test_a_break_that_the_walk_misses_is_still_found(monkeypatch):
    monkeypatch.setattr("wiresmith.breaking.diff.walk.Walk.changes", lambda walk: iter(()))
    old, new = (carrying(each, "command", "") for each in (STRING, INTEGER))
    assert verdicts(old, new) == [("frame-refused", "S")]
