"""Frames that are accepted but mean something else, and changes that only look like that."""

import json
from itertools import pairwise
from pathlib import Path

import pytest

from support.specs import load_text
from wiresmith.breaking import compare
from wiresmith.breaking.report import formats as reports
from wiresmith.breaking.report.policy import Policy
from wiresmith.breaking.search import automata

ALL = ("senders", "readers", "logs")
OPTIONAL = "type: string, optional: true"


def specs(shapes, readers="strict", messages=None):
    """`«old¦new»` marks each edit. The shape `X` travels both ways."""
    both = "events: {got: {fields: {x: X}}}\ncommands: {put: {fields: {x: X}}}"
    text = f"protocol: {{name: demo, version: 1.0.0, readers: {readers}}}\n{messages or both}\n"
    parts = [p.split("¦") for p in f"{text}shapes: {{{shapes}}}".replace("»", "«").split("«")]
    return [load_text("".join(part[side] for part in parts)) for side in (0, -1)]


def split(was, now):
    whole = f"X: {{fields: {{k: {{enum: [x, y]}}, n: {{type: integer, {was}}}}}}}"
    parts = (
        "X: {one_of: [A, B], tag: k}, "
        f"A: {{fields: {{k: {{const: x}}, n: {{type: integer, {was}}}}}}}, "
        f"B: {{fields: {{k: {{const: y}}, n: {{type: integer, {now}}}}}}}"
    )
    return whole, parts


def coded(name, pattern, unit, depth=0):
    """A shape that only a pattern tells from others, `depth` shapes down."""
    code = f"{{type: string, pattern: '^{pattern}$'}}"
    inner = [*(f"{name}{n}" for n in range(depth)), code]
    nested = (f", {outer}: {{fields: {{k: {held}}}}}" for outer, held in pairwise(inner))
    top = f"{name}: {{fields: {{k: {inner[0]}, n: {{type: integer, unit: {unit}}}}}}}"
    return top + "".join(nested)


def split_by_pattern(depth):
    parts = f"X: {{type: B | A}}, {coded('A', 'a', 's', depth)}, {coded('B', 'b', 'ms', depth)}"
    return edit(coded("X", "[ab]", "s", depth), parts)


def told_apart_by_pattern(depth):
    return (
        f"X: {{type: «A | B¦B | A»}}, {coded('A', 'a', 's', depth)}, {coded('B', 'b', 'ms', depth)}"
    )


def edit(old, new):
    return f"«{old}¦{new}»"


ONE, TWO = "optional: true, default: 1", "optional: true, default: 2"
DURATIONS = (
    "Seconds: {fields: {n: {type: integer, unit: s}}}, "
    "Millis: {fields: {n: {type: integer, unit: ms}}}"
)
CHARGE = "Charge: {fields: {amount: integer}}"
REFUND = "Refund: {fields: {amount: integer, reason: string}}"

# The shapes, the readers, who misreads, and words of the two readings of the first of them.
# fmt: off
MISREADS = {
    "a split changes a unit": (
        edit(*split("unit: s", "unit: ms")), "strict", ALL, "`data.x.n` is in `s`", "in `ms`"),
    "a split by pattern changes a unit": (split_by_pattern(0), "strict", ALL, "in `s`", "in `ms`"),
    "a split by a deep pattern does": (split_by_pattern(30), "strict", ALL, "in `s`", "in `ms`"),
    "a merge changes a unit": (
        edit(*split("unit: s", "unit: ms")[::-1]), "strict", ALL, "in `ms`", "in `s`"),
    "a split changes a default": (edit(*split(ONE, TWO)), "strict", ALL, "means `1`", "means `2`"),
    "a merge changes a default": (
        edit(*split(ONE, TWO)[::-1]), "strict", ALL, "means `2`", "means `1`"),
    "fields trade former names": (
        "X: {fields: {net: {type: integer, optional: true, formerly: [«n¦t»]}, "
        "tax: {type: integer, optional: true, formerly: [«t¦n»]}}}",
        "strict", ("senders", "logs"), "field `net`", "field `tax`"),
    "required fields trade former names": (
        "X: {fields: {net: {type: integer, formerly: [«n¦t»]}, "
        "tax: {type: integer, formerly: [«t¦n»]}}}",
        "strict", ("senders", "logs"), "field `net`", "field `tax`"),
    "a choice becomes a former name": (
        "X: «{fields: {secs: {type: integer, optional: true}, ms: {type: integer, optional: true}},"
        " exactly_one_of: [secs, ms]}¦{fields: {ms: {type: integer, formerly: [secs]}}}»",
        "strict", ("senders", "logs"), "field `secs`", "field `ms`"),
    "members trade tags": (
        "X: {one_of: [Buy, Sell], tag: k}, Buy: {fields: {k: {const: «a¦b»}, n: integer}}, "
        "Sell: {fields: {k: {const: «b¦a»}, n: integer}}", "strict", ALL, "`Buy`", "`Sell`"),
    "overlapping members are reordered": (
        f"X: {{type: «Seconds | Millis¦Millis | Seconds»}}, {DURATIONS}",
        "strict", ALL, "shape `Seconds`", "shape `Millis`"),
    "overlapping lists are reordered": (
        f"X: {{type: '«Seconds[] | Millis[]¦Millis[] | Seconds[]»'}}, {DURATIONS}",
        "strict", ALL, "`Seconds[]`", "`Millis[]`"),
    "a member gains a sibling with all its fields": (
        f"X: {{type: «Charge¦Charge | Refund»}}, {CHARGE}«¦, {REFUND}»",
        "tolerant", ("readers",), "shape `Refund`", "shape `Charge`"),
    "a field with a default is renamed": (
        f"X: {{fields: {{«currency¦ccy»: {{{OPTIONAL}, default: USD«¦, formerly: [currency]»}}}}}}",
        "tolerant", ("readers",), "field `ccy`", 'is lost, and `currency` means `"USD"`'),
    "an optional field is renamed": (
        f"X: {{fields: {{«currency¦ccy»: {{{OPTIONAL}«¦, formerly: [currency]»}}}}}}",
        "tolerant", ("readers",), "field `ccy`", "is lost"),
    "a field with a default is removed": (
        f"X: {{fields: {{«currency: {{{OPTIONAL}, default: USD}}¦»}}}}",
        "tolerant", ("readers",), "is not declared", 'means `"USD"`'),
}

HARMLESS = {
    "a split keeps its units": edit(*split("unit: s", "unit: s")),
    "a merge keeps its defaults": edit(*split(ONE, ONE)[::-1]),
    "a split keeps a name": (
        "X: {type: «A¦A | B»}, A: {fields: {k: «{enum: [x, y]}¦{const: x}»}}"
        "«¦, B: {fields: {k: {const: y}}}»"),
    "a shape is renamed": "X: {type: «A¦B» | null}, «A¦B»: {fields: {n: {type: number, unit: s}}}",
    "members that a key tells apart are reordered": (
        f"X: {{type: «Charge | Refund¦Refund | Charge»}}, {CHARGE}, {REFUND}"),
    "members that a pattern tells apart are reordered": told_apart_by_pattern(0),
    "members that a deep pattern tells apart are reordered": told_apart_by_pattern(30),
    "a field with no default is removed": f"X: {{fields: {{«note: {{{OPTIONAL}}}¦»}}}}",
    "a field with a default is added": f"X: {{fields: {{«¦note: {{{OPTIONAL}, default: a}}»}}}}",
}
# fmt: on


@pytest.mark.parametrize("name", MISREADS)
def test_a_frame_is_misread_when(name):
    shapes, readers, parties, written, read = MISREADS[name]
    found = [each for each in compare(*specs(shapes, readers)) if each.readings]
    assert found
    for finding in found:
        assert (finding.rule.id, finding.breaks, Policy().fails(finding)) == (
            "misread",
            parties,
            True,
        )
        assert {*finding.witnesses} == {*finding.readings} == {*parties}
    readings = [each.readings[parties[0]] for each in found]
    assert any(written in each.writer and read in each.reader for each in readings), readings


@pytest.mark.parametrize("name", HARMLESS)
def test_nothing_breaks_when(name):
    found = compare(*specs(HARMLESS[name], "tolerant", "events: {got: {fields: {x: X}}}"))
    assert [each for each in found if each.breaks] == []


def test_a_misread_that_is_neither_shown_nor_ruled_out_is_undecided(monkeypatch):
    monkeypatch.setattr(automata, "MAX_STEPS", 50_000)
    # No string matches both, but it takes 2^41 states to show that.
    first, second = coded("A", "[ab]*a[ab]{40}", "s"), coded("B", "[ab]*b[ab]{40}", "ms")
    shapes = f"X: {{type: «A | B¦B | A»}}, {first}, {second}"
    found = compare(*specs(shapes, messages="commands: {put: {fields: {x: X}}}"))
    assert {(f.rule.id, f.breaks) for f in found if f.breaks} == {("undecided", ("senders",))}


def test_a_changed_unit_is_one_finding_with_its_own_identity_and_both_readings():
    (finding,) = compare(*specs("X: {fields: {n: {type: integer, unit: «s¦ms»}}}"))
    assert finding.identity == ("unit-changed", "shapes.X.n", "s", "ms")
    assert finding.witnesses["senders"] == {"type": "put", "data": {"x": {"n": 0}}}
    assert finding.readings["readers"] == ("`data.x.n` is in `ms`", "`data.x.n` is in `s`")


def test_a_new_whole_frame_that_old_readers_take_for_another_is_misread():
    messages = "events: {charged: {frame: Charge}«¦, refunded: {frame: Refund}»}"
    found = compare(*specs(f"{CHARGE}, {REFUND}", "tolerant", messages))
    assert [(each.path, each.readings) for each in found if each.breaks] == [
        (
            "events.refunded",
            {
                "readers": (
                    "the frame is the message `refunded`",
                    "the frame is the message `charged`",
                )
            },
        )
    ]


@pytest.mark.parametrize(("marked", "fails"), [("", True), ("a", True), ("ab", False)])
def test_a_misread_passes_only_if_every_way_to_it_is_unstable(marked, fails):
    a, b = ("unstable: true" if each in marked else "" for each in "ab")
    go, up = f"{{fields: {{x: X}}, {a}}}", f"{{fields: {{x: {{type: X, {b}}}}}}}"
    messages = f"commands: {{go: {go}, up: {up}}}"
    found = compare(*specs(edit(*split("unit: s", "unit: ms")), messages=messages))
    (finding,) = (each for each in found if each.breaks)
    assert (Policy().fails(finding), finding.reaches) == (fails, ("command go", "command up"))


def test_a_misread_is_found_under_twenty_shapes_that_each_use_the_next_twice():
    link = "{{type: S{}, optional: true}}".format
    chain = "".join(
        f"S{n}: {{fields: {{a: {link(n + 1)}, b: {link(n + 1)}}}}}, " for n in range(20)
    )
    last = "S20: {fields: {m: «integer¦number», n: {type: integer, unit: «s¦ms»}}}"
    found = compare(*specs(f"X: {{type: S0}}, {chain}{last}"))
    assert [(each.rule.id, *each.readings) for each in found if each.readings] == [
        ("unit-changed", *ALL)
    ]


def test_a_misread_whose_every_frame_is_vast_still_fails():
    chain = "".join(f"S{n}: {{fields: {{a: S{n + 1}, b: S{n + 1}}}}}, " for n in range(30))
    shapes = f"X: {{type: S0}}, {chain}S30: {{fields: {{n: {{type: integer, unit: «s¦ms»}}}}}}"
    (finding,) = compare(*specs(shapes, messages="commands: {put: {fields: {x: X}}}"))
    assert (finding.rule.id, finding.breaks, finding.witnesses) == (
        "unit-changed",
        ("senders",),
        {},
    )


def test_every_report_shows_both_readings():
    findings = compare(*specs(edit(*split("unit: s", "unit: ms"))))
    report = reports.Report(
        "spec", Path("spec"), ("1.0.0", "1.0.0"), ["main"], [], findings, Policy()
    )
    for write in (reports.as_text, reports.as_markdown):
        assert "written: `data.x.n` is in `s`; read: `data.x.n` is in `ms`" in write([report])
    assert json.loads(reports.as_json([report]))["findings"][0]["readings"]["logs"] == {
        "writer": "`data.x.n` is in `s`",
        "reader": "`data.x.n` is in `ms`",
    }


def test_a_misread_that_only_the_last_of_many_routes_reaches_does_not_pass():
    names = [f"f{n}" for n in range(12)]

    def holder(type_, names):
        fields = ", ".join(f"{name}: {{type: {type_}, optional: true}}" for name in names)
        return f"{{exactly_one_of: [{', '.join(names)}], fields: {{{fields}}}}}"

    # `Hider` comes first, and takes every value of `Holder` but those with the last field.
    shapes = (
        f"X: Hider | Holder, Hider: {holder('object', names[:-1])}, Holder: {holder('S', names)}, "
        "«S: {fields: {k: {enum: [x, y]}, n: {type: integer, unit: s}}}"
        "¦S: {one_of: [A, B], tag: k}, A: {fields: {k: {const: x}, n: {type: integer, unit: s}}}, "
        "B: {fields: {k: {const: y}, n: {type: integer, unit: ms}}}»"
    )
    assert any(each.breaks for each in compare(*specs(shapes)))


RENAMED = "A: {fields: {x: {type: integer, formerly: [y]}}}, B: {fields: {y: integer}}"


def test_a_later_member_that_fits_exactly_takes_a_former_name_away():
    findings = compare(*specs(f"X: {{type: «A¦A | B»}}, {RENAMED}"))
    assert "misread" in [each.rule.id for each in findings]


def test_members_that_share_only_a_former_name_may_trade_places():
    assert not compare(*specs(f"X: {{type: «B | A¦A | B»}}, {RENAMED}"))


def or_anything(fields):
    return f"X: {{type: A | Other}}, Other: {{type: any}}, A: {{fields: {{{fields}}}}}"


@pytest.mark.parametrize(
    ("fields", "readers", "parties"),
    [
        (f"x: string«¦, y: {{{OPTIONAL}}}»", "tolerant", set()),
        (f"x: string«¦, y: {{{OPTIONAL}}}»", "strict", {"readers"}),
        ("x: «string¦integer»", "tolerant", {*ALL}),
        ("x: string«¦, y: string»", "tolerant", {"senders", "logs"}),
        (f"x: string«, y: {{{OPTIONAL}}}¦»", "tolerant", {"senders"}),
    ],
)
def test_a_shape_before_any_breaks_whom_it_would_break_alone(fields, readers, parties):
    alone = compare(*specs(f"X: {{fields: {{{fields}}}}}", readers))
    for found in (alone, compare(*specs(or_anything(fields), readers))):
        assert {party for each in found for party in each.breaks} == parties


def test_any_may_not_move_before_a_shape():
    shapes = or_anything("x: string").replace("A | Other", "«A | Other¦Other | A»")
    assert {party for each in compare(*specs(shapes)) for party in each.breaks} == {*ALL}
