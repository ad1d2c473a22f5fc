"""Small specs that are valid by construction, as plain data: `{file name: document}`."""

import copy
import json
import math
import re

from hypothesis import strategies as st

from wiresmith.loader import load_sources

# No two of these share a Python name.
FIELD_NAMES = [
    *"name count status type data from class None schema json copy model_config @id 2fa _x".split(),
    *"a-b camelCase Alpha list str self pattern $ref año".split(),
    "two words",
    'say "hi"',
]
ENVELOPE_NAMES = ["seq", "from", "trace-id", "schema"]
SHAPE_NAMES = ["Alpha", "Beta", "Field", "HTTPThing", "Model"]
ENUM_VALUES = ["add", "Add", "yes", "1", "a-b", "a_b", "None", "é", "it's", 'a"b', "a\\b", "a|b"]
MESSAGE_TYPES = ["thing.made", "ping", "a.b.c", "user-left", "RUN_ENDED", "$/tools/list"]
FILES = ["wire.yaml", "more/types.yaml", "class.yml"]
DOCS = [
    "Plain.",
    'Holds """ and ends in a quote"',
    "A backslash \\N and a last one \\",
    "*/ {{ x }} {% y %} <script>alert(1)</script>",
    "a | b `c|d` [e](f) # g",
    "Two\n\nparagraphs, año 😀.",
]
# Each pattern with a string that matches it.
PATTERNS = {
    "^[0-9]{2}$": "12",
    r"^\d+$": "7",
    r"^\w+\s\S$": "ab c",
    "^(ab|c)*$": "abc",
    "b.d": "abcd",
    r"^\+[1-9]\d{1,3}$": "+34",
    '^[^"\\\\]é?$': "xé",
}
LAYOUTS = [
    {},
    {},
    {"flat": True},
    {"tag": "event", "flat": True},
    {"tag": "method", "payload": "params", "payload_optional": True},
    {"tag": "@t", "payload": "type"},
]
# Each format with a string that has it.
FORMATS = {
    "date-time": "2024-02-29t23:59:59.123456789+05:30",
    "date": "2000-02-29",
    "uuid": "3F2B8C1E-7a4d-4e9b-b6c5-0d1e2f3a4b5c",
    "email": "only a label",
}
TEXT_TAGS = ["user joined", "7", 'a"b', "é", "__proto__", "Ping"]
INTEGER_TAGS = [1, 0, 2, -1, 10, 4001, *range(20, 40)]
# Each topic with a name that it has. Some names have two topics.
TOPICS = {
    "orders.{region}.placed": "orders.eu.placed",
    "orders.eu.{what}": "orders.eu.placed",
    "home/{room}/heat": "home/hall.2/heat",
    "a+b(c)": "a+b(c)",
    "audit": "audit",
}
CONNECTIONS = [
    {"transport": "websocket", "address": "wss://example.com/v1"},
    {
        "transport": "websocket",
        "address": "wss://example.com/v1/{model}",
        "parameters": {
            "model": {"enum": ["fast", "pro"]},
            "rate": {"type": "integer", "optional": True, "example": 16000},
        },
        "headers": {"Authorization": {"type": "string"}},
        "subprotocol": "demo.v1",
    },
    {"transport": "lines"},
    {"transport": "content-length"},
]
INNERMOST_BRACKETS = re.compile(r"[(<[][^(<[]*?[])>]")
STATES = ["new", "live", "end", "on_hold", "class"]
WHOLE_NUMBERS = [0, 1, -3, 100, 2**53, 2**63 + 1]


def load_data(files):
    """The spec that such data describes. JSON is YAML too."""
    sources = {
        name: json.dumps(_shortened(document), indent=1, ensure_ascii=False).encode()
        for name, document in files.items()
    }
    return load_sources(sources, "spec")


def _shortened(value):
    """With `name: T` for some of the fields that have only a type."""
    if not isinstance(value, dict):
        return value
    value = {key: _shortened(each) for key, each in value.items()}
    for name, field in (value.get("fields") or {}).items():
        if len(name) % 2 and isinstance(field, dict) and [*field] == ["type"]:
            value["fields"][name] = field["type"]
    return value


@st.composite
def specs(draw):
    return _Author(draw).spec()


class _Author:
    """Writes one spec. A value may require only `finished` shapes, so every shape has one."""

    def __init__(self, draw):
        self.draw = draw
        self.names = self.some(SHAPE_NAMES, 0, 4)
        self.shapes = {}
        self.finished = []
        self.in_place = 0

    def pick(self, options):
        return self.draw(st.sampled_from(list(options)))

    def some(self, options, least, most):
        left, count = list(options), self.draw(st.integers(least, most))
        return [left.pop(self.pick(range(len(left)))) for _ in range(min(count, len(left)))]

    def one_in(self, count):
        return self.pick(range(count)) == count - 1

    def maybe(self, count, **keys):
        return {key: value for key, value in keys.items() if self.one_in(count)}

    def doc(self):
        return {"doc": self.pick(DOCS)} if self.one_in(3) else self.maybe(8, **{"x-note": [1]})

    def spec(self):
        for name in self.names:
            self.shapes[name] = {**self.shape(name), **self.doc(), **self.maybe(12, unstable=True)}
            self.finished.append(name)
        protocol = self.protocol()
        events = {
            type_: {**self.message(protocol, "event"), **self.maybe(4, ephemeral=True)}
            for type_ in self.some(MESSAGE_TYPES, 1, 2)
        }
        commands = {
            f"do.{type_}": {
                **self.message(protocol, "command"),
                **self.maybe(2, scope="call", lands_as=[*events], refusals={"no": self.pick(DOCS)}),
            }
            for type_ in self.some(MESSAGE_TYPES, 0, 2)
        }
        if "preset" in protocol:
            self.requests([*events.values(), *commands.values()])
        else:
            if self.one_in(3):
                self.lifecycle(protocol, events, commands)
            if self.one_in(4):
                self.replies(protocol, events, commands)
        if self.one_in(4):
            self.follow_ups(protocol, events, commands)
        for messages, name in ((events, "Told"), (commands, "Asked")):
            if self.one_in(4):
                self.whole_frame(messages, name)
            if self.one_in(5):
                self.topics(messages, name)
            if "preset" not in protocol and self.one_in(4):
                self.tags(messages)
        if self.one_in(3):
            self.connection(protocol, events, commands)
        if isinstance(protocol.get("null_is_absent"), dict):
            self.state_nulls([*self.shapes.values()], [True, False])
        elif protocol.get("null_is_absent") and self.one_in(2):
            self.state_nulls([*self.shapes.values()], [False])
        files = {FILES[0]: {"protocol": protocol}}
        for section, entries in {
            "events": events,
            "commands": commands,
            "shapes": self.shapes,
        }.items():
            for name, entry in entries.items():
                files.setdefault(self.pick(FILES), {}).setdefault(section, {})[name] = entry
        return files

    def protocol(self):
        envelopes = {
            direction: self.fields(self.some(ENVELOPE_NAMES, 1, 2))
            for direction in self.some(["event", "command"], 0, 2)
        }
        frames = self.pick(LAYOUTS)
        if self.one_in(4):
            frames = {"event": frames, "command": self.pick(LAYOUTS)}
        layout = {
            **({"frames": copy.deepcopy(frames)} if frames else {}),
            **({"envelopes": envelopes} if envelopes else {}),
        }
        readers = self.by_direction(["strict", "tolerant"]) if self.one_in(2) else "tolerant"
        nulls = self.by_direction([False, True]) if self.one_in(2) else True
        return {
            "name": "demo",
            "version": "1.0.0",
            **self.maybe(2, readers=readers, stored_events=False),
            **self.maybe(4, null_is_absent=nulls, reserved=["gone"]),
            **({"preset": "json-rpc"} if self.one_in(6) else layout),
            **self.doc(),
        }

    def by_direction(self, options):
        return {"event": self.pick(options), "command": self.pick(options)}

    def state_nulls(self, objects, options):
        """Each optional field says whether it takes null, so it may serve both directions."""
        for field in (each for holder in objects for each in holder.get("fields", {}).values()):
            if field.get("optional") and not self.has_null(field):
                field["null_is_absent"] = self.pick(options)
            self.state_nulls([field], options)

    def has_null(self, typed):
        text, brackets = typed.get("type", ""), 1
        while brackets:
            text, brackets = INNERMOST_BRACKETS.subn("_", text)
        members = text.split(" | ")
        named = (self.shapes[each] for each in members if each in self.shapes)
        return bool({"null", "any"} & {*members}) or any(map(self.has_null, named))

    def whole_frame(self, messages, name):
        kinds = [self.object, self.object, lambda: self.list()[0], self.named_tuple]
        self.shapes[name] = self.pick(kinds)()
        messages[name.lower()] = {"frame": name, "name": f"Whole{name}"}

    def named_tuple(self):
        self.shapes["Verb"] = {"const": "REQ"}
        return {"type": f"[Verb, {self.tuple_expression(self.finished, 1)[1:]}"}

    def topics(self, messages, name):
        """Two whole frames may have one shape, so that only their topics tell them apart."""
        self.whole_frame(messages, f"{name}Here")
        for message in messages.values():
            if not self.one_in(4):
                topics = self.some(TOPICS, 1, 2)
                message["topic"] = topics if topics[1:] else topics[0]
        if self.one_in(2):
            here, there = self.some(TOPICS, 2, 2)
            twin = messages[f"{name.lower()}here"]
            twin["topic"] = here
            messages[f"{name.lower()}there"] = {**twin, "name": f"{name}There", "topic": there}

    def tags(self, messages):
        tagged = [each for each in messages.values() if "frame" not in each]
        tags = INTEGER_TAGS if self.one_in(2) else self.some(TEXT_TAGS, 1, 3)
        for message, tag in zip(tagged, tags, strict=False):
            message["tag"] = tag

    def connection(self, protocol, events, commands):
        protocol["connection"] = copy.deepcopy(self.pick(CONNECTIONS))
        if protocol["connection"]["transport"] == "websocket":
            for messages, name in ((events, "speech"), (commands, "audio")):
                messages |= self.maybe(2, **{name: {"binary": True, **self.doc()}})

    def requests(self, messages):
        for message in messages:
            message.pop("refusals", None)
            if not self.one_in(3):
                message["returns"] = self.expression(self.finished)
                message |= self.maybe(2, refusals={"-32001": self.pick(DOCS)})

    def follow_ups(self, protocol, events, commands):
        """An exchange that either side may begin, whose frames hold a `ticket` in the payload."""
        ways = [("command", commands, "event", events), ("event", events, "command", commands)]
        asking, requests, answering, answers = self.pick(ways)

        def ticket(direction):
            layout = self.stated_layout(protocol, direction)
            return "ticket" if layout.get("flat") else f"{layout.get('payload', 'data')}.ticket"

        def follow_up(messages, direction, type_):
            messages[type_] = {"fields": {"ticket": {"type": "string"}}}
            return {"message": type_, "id": ticket(direction), "request_id": ticket(asking)}

        request = requests["begin"] = {"fields": {"ticket": {"type": "string"}}}
        if self.one_in(2):
            item = follow_up(answers, answering, "piece")
            request["stream"] = {"item": item.pop("message"), **item}
            if self.one_in(2):
                request["stream"]["end"] = follow_up(answers, answering, "finish")["message"]
            if self.one_in(2):
                request["stream"]["cancel"] = follow_up(requests, asking, "withdraw")
                del request["stream"]["cancel"]["request_id"]
        else:
            answer = follow_up(answers, answering, "finish")
            request["answered_by"] = self.pick([answer, answer["message"]])

    def stated_layout(self, protocol, direction):
        if "preset" in protocol:
            return {"tag": "method", "payload": "params"}
        frames = protocol.get("frames", {})
        return frames.get(direction, frames)

    def lifecycle(self, protocol, events, commands):
        """Each state but the start has an event that enters it from an earlier one."""
        states = self.some(STATES, 2, 4)
        protocol["lifecycle"] = {"states": {state: self.pick(DOCS) for state in states}}
        if self.one_in(2):
            protocol["lifecycle"]["per"] = "life"
            key = self.pick(["string", "integer", "string | null"])
            for direction in ("event", "command"):
                envelope = protocol.setdefault("envelopes", {}).setdefault(direction, {})
                envelope["life"] = {"type": key, **self.maybe(4, optional=True)}
        for message in (*events.values(), *commands.values()):
            message |= self.maybe(2, during=self.some(states, 1, 2))
        for event in events.values():
            event |= self.maybe(4, enters=self.pick(states))
        for index, state in enumerate(states[1:], 1):
            during = list(dict.fromkeys([self.pick(states[:index]), *self.some(states, 0, 1)]))
            events[f"went.{index}"] = {"enters": state, "during": during}

    def replies(self, protocol, events, commands):
        envelope = protocol.setdefault("envelopes", {}).setdefault("command", {})
        envelope["ask"] = {"type": "integer"}
        code = self.pick(["string", "integer"])
        self.shapes["Answer"] = {"fields": {"ask": {"type": "integer"}, "value": {"type": "any"}}}
        error = {"fields": {"code": {"type": code}}}
        self.shapes["Denial"] = {"fields": {"ask": {"type": "integer | null"}, "error": error}}
        events |= {"answer": {"frame": "Answer"}, "denial": {"frame": "Denial"}}
        protocol["replies"] = {
            "id": "ask",
            "result": {"event": "answer", "id": "ask", "value": "value"},
            "refusal": {"event": "denial", "id": "ask", "code": "error.code", "malformed": -1},
        }
        if self.one_in(3):
            kinds = {"json": -1, "frame": -2, "type": -3, "payload": -4}
            protocol["replies"]["refusal"] |= {"malformed": kinds, "always": {"-5": "Busy."}}
        for command in commands.values():
            command["refusals"] = {"-32001": self.pick(DOCS)}
            command |= self.maybe(2, returns=self.expression(self.finished))

    def message(self, protocol, direction):
        layout = self.stated_layout(protocol, direction)
        notes = {**self.doc(), **self.maybe(12, unstable=True)}
        if layout.get("flat"):
            taken = {layout.get("tag", "type"), *protocol.get("envelopes", {}).get(direction, {})}
            return {**self.object(taken), **notes}
        objects = [name for name, shape in self.shapes.items() if {"fields", "tag"} & shape.keys()]
        payload = {"data": self.pick(objects)} if objects and self.one_in(3) else self.object()
        return {**payload, **notes}

    def shape(self, name):
        match self.pick(["object", "object", "tagged", "scalar", "alias"]):
            case "object":
                return self.object()
            case "tagged":
                tag = self.pick(["kind", "@tag", "in"])
                values = self.pick([["one", "two", "six"], ["one", "two", "six"], [0, 1, 6]])
                members = {
                    f"{name}{w}": v for w, v in zip(["One", "Two", "Six"], values, strict=True)
                }
                chosen = self.some(members, 2, 3)
                for member in chosen:
                    others = self.fields(self.some(FIELD_NAMES, 0, 2))
                    self.shapes[member] = {"fields": {tag: {"const": members[member]}, **others}}
                return {"one_of": chosen, "tag": tag, **self.maybe(3, open=True)}
            case "scalar":
                return self.pick([self.string, self.number, self.enum])()[0]
            case _:
                return {"type": self.expression(self.finished)}

    def object(self, taken=()):
        fields = self.fields(self.some([name for name in FIELD_NAMES if name not in taken], 0, 5))
        written = {"fields": fields, **self.maybe(6, open=True, reserved=["gone"])}
        if "open" not in written and self.one_in(6):
            return {**written, "closed": True}
        rivals = [
            name
            for name, field in fields.items()
            if field.get("optional") and "default" not in field
        ]
        if len(rivals) > 1 and self.one_in(2):
            return {**written, "exactly_one_of": self.some(rivals, 2, 3)}
        bases = [
            name
            for name, shape in self.shapes.items()
            if "fields" in shape
            and not {"exactly_one_of", "extends"} & shape.keys()
            and shape["fields"].keys().isdisjoint(taken)
        ]
        return {**written, "extends": self.pick(bases)} if bases and self.one_in(4) else written

    def fields(self, names):
        return {name: self.field(name) for name in names}

    def field(self, name):
        kinds = [self.string, self.number, self.enum, self.const, self.list, self.free, self.free]
        kinds += [self.formatted, self.inner_object] * self.one_in(2)
        field, values = self.pick(kinds)()
        plain = field.get("type") in ("string", "integer", "number") and "enum" not in field
        if plain and self.one_in(4):
            field["type"] += " | null"
            values = [*values, None]
        if self.one_in(2):
            field["optional"] = True
            if values and self.one_in(2):
                field["default"] = self.pick(values)
        if values and self.one_in(6):
            field["example"] = self.pick(values)
        notes = self.maybe(8, formerly=[f"old {name}"], unit="ms", deprecated="Use another.")
        notes |= self.maybe(16, unstable=True)
        return {**field, **notes, **self.doc()}

    # Each of these gives a type's keys, and values of that type where some are known.

    def string(self):
        pattern = self.pick([None, None, None, *PATTERNS])
        text = PATTERNS[pattern] if pattern else self.pick(["", "a", "añ😀"])
        lengths = self.maybe(3, min_length=len(text), max_length=len(text) + self.pick([0, 2]))
        return {"type": "string", **({"pattern": pattern} if pattern else {}), **lengths}, [text]

    def number(self):
        type_ = self.pick(["integer", "number"])
        value = self.pick(WHOLE_NUMBERS if type_ == "integer" else [0, -3, 0.5, 1e-7, 2.5e9])
        lower = [{}, {"minimum": value}, {"exclusive_minimum": math.floor(value) - 1}]
        upper = [{}, {"maximum": value + self.pick([0, 5])}, {"exclusive_maximum": value + 1}]
        return {"type": type_, **self.pick(lower), **self.pick(upper)}, [value]

    def enum(self):
        if self.one_in(4):
            values = self.some([0, 1, -32601, 4001], 1, 3)
            listed = {str(value): "A code." for value in values} if self.one_in(3) else values
            return {"type": "integer", "enum": listed, **self.maybe(4, open=True)}, values
        values = self.some(ENUM_VALUES, 1, 4)
        listed = {value: self.pick(DOCS) for value in values} if self.one_in(3) else values
        return {"enum": listed, **self.maybe(4, open=True, reserved=["gone"])}, values

    def formatted(self):
        name = self.pick(FORMATS)
        return {"type": "string", "format": name}, [FORMATS[name]]

    def inner_object(self):
        if self.in_place >= 3:
            return self.formatted()
        self.in_place += 1
        name = f"Inner{self.in_place}"
        return {"name": name, "fields": self.fields(self.some(FIELD_NAMES, 0, 2))}, []

    def const(self):
        return {"const": self.pick(["fixed", 'a"b', 0, 1, True, False])}, []

    def list(self):
        least = self.pick([0, 1, 2])
        limits = self.maybe(2, min_items=least, max_items=least + self.pick([0, 2]) or 1)
        item = self.expression(self.finished if least else self.names, depth=1)
        return {"type": f"({item})[]", **limits}, [] if least else [[]]

    def free(self):
        if self.names and self.one_in(4):
            return {"type": f"{self.pick(self.names)} | null"}, [None]
        return {"type": self.expression(self.finished)}, []

    def tuple_expression(self, usable, depth):
        items = [self.expression(usable, depth) for _ in range(self.pick([1, 2, 3]))]
        rest = [f"...({self.expression(self.names, depth)})"] * self.one_in(3)
        return f"[{', '.join(items + rest)}]"

    def expression(self, usable, depth=2):
        """An empty list or map is a way out, so those may hold any shape, even their owner."""
        plain = [*usable, *usable, "string", "integer", "number", "boolean", "object"]
        match self.pick(["plain", "plain", "list", "map", "union", "tuple"]) if depth else "plain":
            case "tuple":
                return self.tuple_expression(usable, depth - 1)
            case "list":
                return f"({self.expression(self.names, depth - 1)})[]"
            case "map":
                return f"map<{self.expression(self.names, depth - 1)}>"
            case "union":
                members = [*dict.fromkeys(plain), "null", "string[]", "integer[]", "map<number>"]
                members += ["[string, integer]", "[integer, ...string]"]
                return " | ".join(self.some(members, 2, 3))
            case _:
                return self.pick([*plain, "any"])
