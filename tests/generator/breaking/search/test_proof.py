"""Random specs and edits: no frame disproves a verdict of safe, and every witness holds."""

import importlib
import itertools
import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from random import Random

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from support.mutations import mutated
from support.oracle import is_listed, schema_validator
from support.random_edits import edited_specs, respelled_specs
from support.random_specs import load_data
from support.specs import ROOT, import_package, load_text
from wiresmith.breaking import Rule, compare
from wiresmith.breaking.search.inclusion import Inclusion
from wiresmith.breaking.search.lowering import Sets
from wiresmith.breaking.search.sets import Question
from wiresmith.model.connection import topic_pattern
from wiresmith.model.exchanges import value_at
from wiresmith.model.reading import Reading
from wiresmith.model.spec import opposite
from wiresmith.model.types import AnyType, ListType, MapType, ObjectType, Ref, TupleType
from wiresmith.values.lowering import Schemas, frames_schema
from wiresmith.values.samples import Samples

EFFORT = settings().max_examples
UNSEEN = {
    *(Rule.DEFAULT_CHANGED, Rule.UNIT_CHANGED, Rule.SCOPE_CHANGED, Rule.MESSAGE_REMOVED),
    *(Rule.LANDS_AS_REMOVED, Rule.EPHEMERAL_CHANGED, Rule.MADE_UNSTABLE),
    *(Rule.REPLIES_CHANGED, Rule.RESERVATION_DROPPED),
    *(Rule.FORMER_NAME_DROPPED, Rule.REFUSAL_REMOVED, Rule.PROTOCOL_CHANGED),
    *(Rule.CONNECTION_CHANGED, Rule.EXCHANGE_CHANGED, Rule.ANSWER_REQUIRED, Rule.CLOSED_CHANGED),
    *(Rule.TOPIC_ADDED, Rule.TOPIC_REMOVED, Rule.LIKELY_RENAMED),
}
OF_ORDER = {Rule.LIFECYCLE_REMOVED, Rule.STATES_CHANGED, Rule.ORDER_LOOSENED, Rule.ORDER_TIGHTENED}


def effort(examples):
    return settings(
        max_examples=examples, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
    )


class Reader:
    """Reads as the manual says, by walking the value. Only scalars go to a schema."""

    def __init__(self, spec, tolerant, formerly=True):
        self.spec, self.tolerant, self.formerly, self.scalars = spec, tolerant, formerly, {}

    def type_of(self, direction, frame, topic=None):
        """The frame's message: "" if it is passed over, None if it is refused."""
        spec, framing = self.spec, self.spec.framings[direction]
        every = spec.messages[direction].values()
        here = [each for each in every if is_on(topic, each)]
        anywhere = [each for each in every if not each.topics]
        tag = frame.get(framing.tag) if isinstance(frame, dict) else None
        for message in here + anywhere:
            if not message.whole_frame and tag == message.tag and not isinstance(tag, bool):
                return message.type if self.takes(spec.frame_type(message), frame) else None
        readers = Reader(spec, tolerant=False, formerly=False), self
        for messages, reader in itertools.product((here, anywhere), readers):
            for message in messages:
                if message.whole_frame and reader.takes(Ref(message.payload), frame):
                    return message.type
        if is_listed(spec, here + anywhere, framing.tag, tag):
            return None
        unknown_topic = topic and not here and len(anywhere) < len(every)
        passed_over = unknown_topic or self.takes(framing.unknown_frame, frame)
        return "" if self.tolerant and passed_over else None

    def takes_frame(self, direction, frame, writer, topic=None):
        """As the message that it was written as, if this reader has that one."""
        meant = Reader(writer, tolerant=False, formerly=False).type_of(direction, frame, topic)
        taken = self.type_of(direction, frame, topic)
        ours, theirs = (spec.messages[direction] for spec in (writer, self.spec))
        if meant in ours and meant not in theirs:
            renamed = (t for t in theirs.keys() - ours.keys() if is_same(ours[meant], theirs[t]))
            meant = next(renamed, None)
        return taken == meant if meant in theirs else taken is not None

    def takes(self, type_, value):
        return any(self.takes_as(each, value) for each in self.spec.alternatives(type_))

    def takes_as(self, type_, value):
        match type_, value:
            case ObjectType(), dict():
                return self.takes_object(type_, dict(value))
            case MapType(), dict():
                return all(self.takes(type_.value, each) for each in value.values())
            case ListType(limits=(least, most)), list():
                fits = (least or 0) <= len(value) and (most is None or len(value) <= most)
                return fits and all(self.takes(type_.item, each) for each in value)
            case TupleType(items=items, rest=rest), list():
                types = [*items, *[rest] * (len(value) - len(items) if rest else 0)]
                return len(types) == len(value) and all(map(self.takes, types, value))
            case ObjectType() | MapType() | ListType() | TupleType(), _:
                return False
        if type_ not in self.scalars:
            self.scalars[type_] = schema_validator(Schemas(self.spec).of_type(type_))
        return self.scalars[type_].is_valid(value)

    def takes_object(self, type_, unread):
        chosen = 0
        for field in type_.fields:
            names = (field.name, *field.formerly) if self.formerly else (field.name,)
            present = [name for name in names if name in unread]
            value = unread.pop(present[0]) if present else None
            absent = not present or (value is None and field.null_is_absent)
            if not (field.optional if absent else self.takes(field.type, value)):
                return False
            if not self.formerly and unread.keys() & field.formerly:
                return False
            chosen += not absent and field.name in type_.exactly_one_of
        takes_others = type_.open or (self.tolerant and not type_.closed)
        return chosen == bool(type_.exactly_one_of) and (takes_others or not unread)


def is_on(topic, message):
    return bool(topic) and any(re.search(topic_pattern(each), topic) for each in message.topics)


def is_same(ours, theirs):
    """Whether two messages with different types are one on the wire."""
    if ours.whole_frame and theirs.whole_frame:
        return bool(ours.topics) and topic_names(ours) == topic_names(theirs)
    return not ours.whole_frame and not theirs.whole_frame and ours.tag == theirs.tag


def topic_names(message):
    return sorted({re.sub(r"{\w+}", word, each) for each in message.topics for word in "ax"})


def with_first_topics(old, new):
    """A topic that is first stated is where its message always was."""

    def placed(message):
        later = new.messages[message.direction].get(message.type, message)
        return replace(message, topics=message.topics or later.topics)

    return old.with_messages(placed)


def parties(old, new):
    """For each party: its direction, the spec that writes, and the reader."""
    old, tolerant = with_first_topics(old, new), "event" in old.protocol.tolerant
    found = {
        # What a tolerant server passes over is lost, so it does not count as read.
        "senders": ("command", old, Reader(new, False)),
        "readers": ("event", new, Reader(old, tolerant)),
    }
    if old.protocol.stored_events:
        found["logs"] = ("event", old, Reader(new, "event" in new.protocol.tolerant))
    return found


def results_reached(finding, writer, direction):
    """The writer's exchanges whose results, which go in this direction, the finding reaches."""
    word = "result " if direction == "event" else "answer "
    requests = (each.removeprefix(word) for each in finding.reaches if each.startswith(word))
    exchanges = writer.exchanges[opposite(direction)]
    return [exchanges[each] for each in requests if each in exchanges and exchanges[each].result]


def has_typed_results(exchange, spec):
    """An edit can give the result's frame a type that cannot hold what a request returns."""
    frame = spec.frame_type(spec.messages[opposite(exchange.direction)][exchange.result.message])
    return spec.types_at(frame, exchange.result.value) != [AnyType()]


def is_refused_result(direction, request, value, writer, reader):
    ours, theirs = (
        spec.messages[direction][request].returns or AnyType() for spec in (writer, reader.spec)
    )
    return Reader(writer, False, False).takes(ours, value) and not reader.takes(theirs, value)


def off_its_topic(witness):
    is_line = isinstance(witness, dict) and witness.keys() == {"topic", "payload"}
    return (witness["topic"], witness["payload"]) if is_line else (None, witness)


def assert_holds(finding, witness, direction, writer, reader):
    if finding.reaches == ("connection",):
        [(part, value)] = witness.items()
        ours, theirs = (getattr(s.protocol.connection, part) for s in (writer, reader.spec))
        assert Reader(writer, False, False).takes(ObjectType(ours), value), finding
        assert not reader.takes(ObjectType(theirs), value), finding
        return
    topic, frame = off_its_topic(witness)
    if direction == "event" and not writer.reply_types["event"]:
        # A spec that has lost its replies has no frame for a result, so the witness is the value.
        commands = (e.removeprefix("result ") for e in finding.reaches if e.startswith("result "))
        if any(is_refused_result("command", each, frame, writer, reader) for each in commands):
            return
    results = results_reached(finding, writer, direction)
    valid = schema_validator(frames_schema(writer, direction)).is_valid(frame)
    if topic:
        # The schema knows no topics, so it takes a frame for the message that its tag names.
        valid = Reader(writer, False, False).type_of(direction, frame, topic)
    assert valid or any(has_typed_results(each, writer) for each in results), finding
    assert not reader.takes_frame(direction, frame, writer, topic) or any(
        is_refused_result(e.direction, e.request, value_at(frame, e.result.value), writer, reader)
        for e in results
    ), finding


def refusals(finding):
    """`test_misreads_proof.py` and `test_order.py` check the other witnesses."""
    if finding.rule in OF_ORDER:
        return {}
    return {p: frame for p, frame in finding.witnesses.items() if p not in finding.readings}


def checked_findings(files):
    old, new = map(load_data, files)
    findings, traffic = compare(old, new, undeclared_keys=True), parties(old, new)
    for finding in findings:
        assert finding.rule not in (Rule.UNDECIDED, Rule.FRAME_REFUSED), finding
        # An open enum takes a word that it has lost.
        unseen = {"senders"} if finding.rule is Rule.ENUM_VALUE_REMOVED else set()
        if finding.rule is Rule.DEPRECATED_REMOVED and finding.identity.rule == "message-removed":
            unseen = set(finding.breaks)
        unseen |= {"readers"} if finding.identity.after == "binary" else set()
        assert finding.rule in UNSEEN or {*finding.breaks} - {*finding.witnesses} <= unseen, finding
        for party, witness in refusals(finding).items():
            assert_holds(finding, witness, *traffic[party])
    shown = {party for finding in findings for party in refusals(finding)}
    # An event that may now travel anywhere breaks readers, though no one topic is the witness.
    shown |= {party for each in findings if each.rule is Rule.TOPIC_ADDED for party in each.breaks}
    return old, new, findings, {party: traffic[party] for party in traffic if party not in shown}


def assert_all_read(direction, writer, reader, frames, tries):
    """The frames, and whatever the writer may send a few mutations away from them."""
    exact = schema_validator(frames_schema(writer, direction))
    holders = [*writer.envelopes.values()]
    holders += [getattr(shape.type, "fields", ()) for shape in writer.shapes.values()]
    keys = sorted({"x", *(field.name for fields in holders for field in fields)})
    random, near = Random(0), list(frames)
    topics = {name for each in writer.messages[direction].values() for name in topic_names(each)}
    own = Reader(writer, tolerant=False, formerly=False)

    def assert_read(frame):
        for topic in [None, *sorted(topics)]:
            if own.type_of(direction, frame, topic):
                assert reader.takes_frame(direction, frame, writer, topic), (topic, frame)

    for frame in filter(exact.is_valid, frames):
        assert_read(frame)
    for _ in range(tries if near else 0):
        frame = mutated(random.choice(near), random, keys)
        text = json.dumps(frame)
        if not any(odd in text for odd in ("NaN", "Infinity", "\\ud")) and exact.is_valid(frame):
            assert_read(frame)
            near.append(frame)


@pytest.mark.slow
@effort(EFFORT * 2)
@given(edited_specs())
def test_witnesses_hold_and_mutations_disprove_no_safe_verdict(files):
    *_, safe = checked_findings(files)
    for direction, writer, reader in (safe[each] for each in safe if each != "logs"):
        asked = reader.spec.messages[opposite(direction)]
        for request in writer.messages[opposite(direction)].values():
            if request.returns and request.type in asked:
                value = Samples(writer).smallest(request.returns)
                assert not is_refused_result(request.direction, request.type, value, writer, reader)
    for direction, writer, reader in safe.values():
        samples, messages = Samples(writer), writer.messages[direction].values()
        frames = [frame for message in messages for frame in samples.frames(message)]
        assert_all_read(direction, writer, reader, frames, tries=25)


@pytest.mark.slow
def test_the_generated_code_agrees_with_every_verdict(tmp_path_factory):
    drawn = examples_of(edited_specs(), EFFORT // 5)
    for files in drawn[len(drawn) // 2 :]:
        old, new, findings, safe = checked_findings(files)
        packages = {s: import_package(s, tmp_path_factory.mktemp("wire")) for s in (old, new)}
        for finding in findings:
            for party, witness in refusals(finding).items():
                direction, _, reader = parties(old, new)[party]
                writer, other = (new, old) if party == "readers" else (old, new)
                topic, frame = off_its_topic(witness)
                if finding.reaches == ("connection",):
                    continue
                write, read = (getattr(packages[s], f"decode_{direction}") for s in (writer, other))
                write(frame, strict=True, **on_topic(writer, direction, topic))
                if reader.type_of(direction, frame, topic) is not None:
                    continue  # A result, or a frame that is taken for another message.
                with pytest.raises(packages[other].WireError):
                    read(frame, strict=True, **on_topic(other, direction, topic))
        for party, (direction, writer, reader) in safe.items():
            if writer.messages[direction]:
                package = packages[new if party == "readers" else old]
                strategies = importlib.import_module(f"{package.__name__}.strategies")
                frames = examples_of(getattr(strategies, f"{direction}s")(), 15)
                assert_all_read(direction, writer, reader, frames, tries=60)


def on_topic(spec, direction, topic):
    return {"topic": topic} if any(m.topics for m in spec.messages[direction].values()) else {}


def examples_of(strategy, count):
    drawn = []
    effort(count)(given(strategy)(lambda each: drawn.append(each)))()
    return drawn


@pytest.mark.slow
@effort(EFFORT)
@given(respelled_specs())
def test_a_respelling_changes_nothing_on_the_wire(files):
    old, _, findings, _ = checked_findings(files)
    only_code = Rule.SHAPE_RENAMED, Rule.MESSAGE_RENAMED, Rule.CODE_NAME_GONE
    assert [each for each in findings if each.rule not in only_code] == []
    assert compare(old, load_data(files[0])) == []


@pytest.mark.slow
def test_findings_are_the_same_under_any_hash_seed():
    script = (
        "import json, sys; from support.random_specs import load_data;"
        "from wiresmith.breaking import compare;"
        "print([compare(*map(load_data, files)) for files in json.load(sys.stdin)])"
    )
    pairs = json.dumps(examples_of(edited_specs(), EFFORT // 2))
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script],
            input=pairs.encode(),
            cwd=ROOT / "tests",
            env={**os.environ, "PYTHONHASHSEED": seed},
        )
        for seed in "12"
    )
    assert first == second
    assert b"witnesses={'" in first


SCALARS = [None, True, 0, 0.5, "a", "b"]
SMALL_VALUES = [
    *SCALARS,
    *(list(each) for size in range(4) for each in itertools.product(SCALARS[1:], repeat=size)),
    *(
        {key: value for key, value in zip("abc", values, strict=True) if value is not ...}
        for values in itertools.product([..., True, 0, 0.5, "a"], repeat=3)
    ),
]
WORDS = st.lists(
    st.sampled_from(["boolean", "integer", "number", "string", "Letter"]),
    min_size=1,
    max_size=2,
    unique=True,
).map(" | ".join)


@st.composite
def small_members(draw):
    match draw(st.sampled_from(["object", "object", "object", "list", "tuple", "map", "scalar"])):
        case "list":
            bounds = draw(st.sampled_from([{}, {"min_items": 1}, {"max_items": 1}]))
            return {"type": f"({draw(WORDS)})[]", **bounds}
        case "tuple":
            items = draw(st.lists(WORDS, min_size=1, max_size=2))
            rest = [f"...({each})" for each in draw(st.lists(WORDS, max_size=1))]
            return {"type": f"[{', '.join(items + rest)}]"}
        case "map":
            return {"type": f"map<{draw(WORDS)}>"}
        case "scalar":
            return {"type": draw(WORDS)}
    *names, spare = draw(st.permutations("abc"))
    fields = {name: {"type": draw(WORDS), "optional": draw(st.booleans())} for name in names}
    if draw(st.booleans()):
        fields[names[0]]["formerly"] = [spare]
    rivals = all(each["optional"] for each in fields.values()) and draw(st.booleans())
    is_open = draw(st.integers(0, 3)) == 3
    return {"fields": fields, "open": is_open, **({"exactly_one_of": names} if rivals else {})}


def small_files(members, tolerant=False):
    shapes = {f"Member{index}": member for index, member in enumerate(members)}
    shapes |= {"Whole": {"type": " | ".join(shapes)}, "Letter": {"enum": ["a"]}}
    readers = "tolerant" if tolerant else "strict"
    protocol = {"name": "a", "version": "1.0.0", "readers": readers}
    events = {"went": {"fields": {"x": {"type": "Whole"}}}}
    return {"wire.yaml": {"protocol": protocol, "events": events, "shapes": shapes}}


def assert_small_values_read(writer, reader):
    exact, whole = Reader(writer, tolerant=False, formerly=False), Ref("Whole")
    assert not [v for v in SMALL_VALUES if exact.takes(whole, v) and not reader.takes(whole, v)]


SMALL_UNIONS = st.lists(small_members(), min_size=1, max_size=3)


@effort(EFFORT * 2)
@given(SMALL_UNIONS, SMALL_UNIONS, st.booleans())
def test_verdicts_on_overlapping_unions_agree_with_trying_every_small_value(old, new, tolerant):
    *_, safe = checked_findings([small_files(each, tolerant) for each in (old, new)])
    for direction, writer, reader in safe.values():
        if direction == "event":
            assert_small_values_read(writer, reader)


@effort(EFFORT * 2)
@given(small_members(), st.lists(small_members(), min_size=1, max_size=5), st.booleans())
def test_inclusion_agrees_with_trying_every_small_value(ours, theirs, tolerant):
    writer, whole = load_data(small_files([ours])), Ref("Whole")
    reader, schemas = Reader(load_data(small_files(theirs)), tolerant), Schemas(writer)
    exact = schema_validator(schemas.standalone(schemas.of_type(whole), whole))
    written, read = Sets(writer, set()), Sets(reader.spec, set())
    question = Question(written.of(whole), (read.of(whole, Reading(True, tolerant)),))
    if found := Inclusion(written.samples).answer(question):
        assert exact.is_valid(found.value)
        assert not reader.takes(whole, found.value)
    else:
        assert_small_values_read(writer, reader)


@effort(EFFORT)
@given(SMALL_UNIONS, SMALL_UNIONS, SMALL_UNIONS, st.booleans(), st.booleans())
def test_an_intersection_agrees_with_trying_every_small_value(ours, also, rival, tolerant, alone):
    specs, whole = [load_data(small_files(each)) for each in (ours, also, rival)], Ref("Whole")
    readers = Reader(specs[0], False, False), Reader(specs[1], tolerant), Reader(specs[2], False)
    written, within, outside = (Sets(each, set()) for each in specs)
    question = Question(written.of(whole)).within(within.of(whole, Reading(True, tolerant)))
    if not alone:
        question = question.outside(outside.of(whole, Reading(True)))

    def answers(value):
        taken = (each.takes(whole, value) for each in readers)
        return next(taken) and next(taken) and (alone or not next(taken))

    found = Inclusion(written.samples).answer(question)
    assert answers(found.value) if found else not any(map(answers, SMALL_VALUES))


def whole_frames(members, tolerant):
    files = small_files(members.values(), tolerant)
    files["wire.yaml"]["events"] = {name: {"frame": f"Member{n}"} for n, name in enumerate(members)}
    return files


SMALL_MESSAGES = st.dictionaries(
    st.sampled_from(["one", "two", "six"]), small_members(), min_size=1
)


@effort(EFFORT)
@given(SMALL_MESSAGES, SMALL_MESSAGES, st.booleans(), st.data())
def test_verdicts_on_whole_frames_agree_with_trying_every_small_value(old, edits, tolerant, data):
    new = dict(
        data.draw(
            st.permutations([*(edits | old if data.draw(st.booleans()) else old | edits).items()])
        )
    )
    *_, safe = checked_findings([whole_frames(each, tolerant) for each in (old, new)])
    for direction, writer, reader in safe.values():
        exact = Reader(writer, tolerant=False, formerly=False)
        for frame in (each for each in SMALL_VALUES if exact.type_of(direction, each)):
            assert reader.takes_frame(direction, frame, writer), frame


def verdicts(text):
    """Of a spec in which `«old¦new»` marks each edit."""
    parts = [part.split("¦") for part in text.replace("»", "«").split("«")]
    old, new = (load_text("".join(part[side] for part in parts)) for side in (0, -1))
    return sorted((each.rule.id, each.path, *each.breaks) for each in compare(old, new))


def test_a_change_that_a_union_hides_is_not_blamed_for_another():
    assert verdicts("""
        commands:
          go: {fields: {x: {type: A | B}«¦, y: {type: string}»}}
        shapes:
          A: {fields: {n: {type: «number¦integer»}}}
          B: {fields: {n: {type: number}}}
    """) == [("field-added", "commands.go.y", "senders"), ("type-narrowed", "shapes.A.n")]


def test_a_change_that_a_union_hides_in_part_or_on_one_way_is_blamed():
    assert verdicts("""
        commands:
          go: {fields: {x: {type: A | B}, y: {type: C | object}, z: {type: C}}}
        shapes:
          A: {fields: {n: {type: integer«¦, maximum: 0»}}}
          B: {fields: {n: {type: integer, maximum: 5}}}
          C: {fields: {n: {type: «number¦integer»}}}
    """) == [
        ("limit-tightened", "shapes.A.n", "senders"),
        ("misread", "shapes.A", "senders"),
        ("misread", "shapes.C", "senders"),
        ("type-narrowed", "shapes.C.n", "senders"),
    ]


@pytest.mark.parametrize(
    "holder", ["«A¦B»", "«A¦B» | null", "«A¦B»[] | string[]", "map<«A¦B»> | map<integer>"]
)
@pytest.mark.parametrize("shapes", ["«A¦B»: «{ms}¦{s}»", "A: {ms}, B: {s}"])
def test_a_new_unit_is_found_behind_another_shape(holder, shapes):
    bodies = {unit: f"{{fields: {{n: {{type: integer, unit: {unit}}}}}}}" for unit in ("ms", "s")}
    found = verdicts(f"""
        commands:
          go: {{fields: {{x: {{type: "{holder}"}}}}}}
        shapes: {{{shapes.format(**bodies)}}}
    """)
    assert [each for each in found if each[2:]] == [("unit-changed", "shapes.B.n", "senders")]


def test_a_renamed_field_is_still_compared():
    assert verdicts("""
        events:
          went:
            fields:
              «a¦b»: {type: «number¦integer, formerly: [a]», optional: true, default: «1¦2»}
    """) == [
        ("default-changed", "events.went.b", "readers", "logs"),
        ("field-renamed", "events.went.b", "readers"),
        ("type-narrowed", "events.went.b", "logs"),
    ]


def test_a_dropped_former_name_is_listed_as_safe():
    found = verdicts("commands: {go: {fields: {b: {type: string«, formerly: [a]¦»}}}}")
    assert found == [("former-name-dropped", "commands.go.b")]


def test_a_message_with_its_own_payload_changes_once():
    found = verdicts("events: {went: {fields: {}«¦, ephemeral: true, deprecated: Gone.»}}")
    assert found == [("deprecated", "events.went"), ("ephemeral-changed", "events.went", "logs")]


def test_each_choice_that_comes_or_goes_breaks_its_own_party():
    assert verdicts("""
        events:
          went:
            fields: {a: {type: string, optional: true}, «b¦c»: {type: string, optional: true}}
            exactly_one_of: [a, «b¦c»]
    """) == [
        ("field-added", "events.went.c", "readers"),
        ("field-removed", "events.went.b", "logs"),
    ]
