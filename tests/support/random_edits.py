"""Edits of the specs that `random_specs` draws. One that the loader refuses is drawn again."""

import copy
import re

from hypothesis import strategies as st

from wiresmith.errors import WiresmithError

from .random_specs import ENUM_VALUES, FORMATS, LAYOUTS, PATTERNS, _Author, load_data, specs

_TYPE_KEYS = {
    *"type enum const open format pattern min_length max_length minimum maximum".split(),
    *"exclusive_minimum exclusive_maximum min_items max_items".split(),
}
_OBJECT_KEYS = ("fields", "exactly_one_of", "open", "closed", "reserved", "extends")
_SCALARS = ("string", "integer", "number", "boolean", "null")
_SAME_PATTERNS = {"^[0-9]{2}$": r"^\d\d$", r"^\d+$": "^[0-9][0-9]*$", "b.d": "b.d.*"}


@st.composite
def edited_specs(draw):
    """The files of an old and a new spec. The old one has edits too, such as overlapping unions."""
    old = _edited(draw, draw(specs()), CHANGES + RESPELLINGS, draw(st.integers(0, 3)))
    new = _edited(draw, old, CHANGES + RESPELLINGS, draw(st.integers(1, 4)))
    return (new, old) if draw(st.booleans()) else (old, new)


@st.composite
def respelled_specs(draw):
    """The files of two specs with one wire."""
    old = _edited(draw, draw(specs()), CHANGES, draw(st.integers(0, 3)))
    new = _edited(draw, old, RESPELLINGS, draw(st.integers(1, 4)))
    return (new, old) if draw(st.booleans()) else (old, new)


class _NothingToEdit(Exception):
    pass


def _edited(draw, files, edits, count):
    for _ in range(count * 5):
        if not count:
            break
        editor = _Editor(draw, copy.deepcopy(files))
        try:
            editor.pick(edits)(editor)
            load_data(editor.files)
        except (_NothingToEdit, WiresmithError):
            continue
        files, count = editor.files, count - 1
    return files


class _Editor(_Author):
    def __init__(self, draw, files):
        self.draw, self.files = draw, files
        self.in_place = 100 + len(str(files))
        self.home = files["wire.yaml"]
        self.protocol = self.home["protocol"]
        self.shapes = self.section("shapes")
        self.names = self.finished = list(self.shapes)
        self.messages = [*self.section("events").values(), *self.section("commands").values()]
        self.entries = [*self.messages, *self.shapes.values()]
        self.objects = [each for each in self.entries if "fields" in each]
        self.holders = [each["fields"] for each in self.objects]
        for holder in self.holders:
            inner = [each for each in holder.values() if "fields" in each]
            self.objects += inner
            self.holders += [each["fields"] for each in inner]
        self.holders += self.home["protocol"].get("envelopes", {}).values()
        connection = self.protocol.get("connection", {})
        self.holders += [connection[key] for key in ("parameters", "headers") if key in connection]
        self.all_fields = [field for holder in self.holders for field in holder.values()]
        self.typed = [
            each
            for each in self.all_fields + self.entries
            if _TYPE_KEYS & each.keys() and "fields" not in each
        ]

    def section(self, name):
        return {k: v for file in self.files.values() for k, v in file.get(name, {}).items()}

    def pick(self, options):
        if not (options := list(options)):
            raise _NothingToEdit
        return options[self.draw(st.integers(0, len(options) - 1))]

    def having(self, key):
        return self.pick(each for each in self.typed if key in each)

    def tagged_unions(self):
        return [each for each in self.entries if {"tag", "one_of"} <= each.keys()]

    def add_shape(self, shape):
        made = [int(name[4:]) for name in self.shapes if name.startswith("Made")]
        name = f"Made{max(made, default=0) + 1}"
        self.home.setdefault("shapes", {})[name] = shape
        return name

    def set_type(self, typed, keys):
        for key in [*_TYPE_KEYS, "default", "fields"]:
            typed.pop(key, None)
        typed.update(keys)

    def toggle(self, holder, key, value):
        if holder.pop(key, None) is None:
            holder[key] = value

    def mentions(self):
        """Every place where a shape may be named, as a holder and a key."""
        for each in self.all_fields + self.entries:
            yield from (
                (each, key)
                for key in ("type", "data", "frame", "extends", "returns")
                if key in each
            )
            yield from ((each["one_of"], index) for index in range(len(each.get("one_of", ()))))

    def repoint(self, mentions, old, new):
        for holder, key in mentions:
            holder[key] = re.sub(rf"\b{old}\b", new, holder[key])

    def mention_of(self, name):
        return self.pick(m for m in self.mentions() if re.search(rf"\b{name}\b", m[0][m[1]]))

    def retype(self):
        kinds = [
            self.string,
            self.number,
            self.enum,
            self.const,
            self.list,
            self.free,
            self.formatted,
        ]
        self.set_type(self.pick(self.typed), self.pick(kinds)()[0])

    def widen(self):
        typed = self.having("type")
        typed["type"] += " | " + self.pick(["null", "object", self.expression(self.names)])

    def overlap(self):
        name = self.pick(self.names)
        twin = self.add_shape(copy.deepcopy(self.shapes[name]))
        form = self.pick(["{} | {}", "{}[] | {}[]", "map<{} | {}>"])
        self.set_type(self.pick(self.all_fields), {"type": form.format(name, twin)})

    def swap_word(self):
        typed = self.having("type")
        word = self.pick(re.findall(r"\w+\b(?!<)", typed["type"]))
        self.repoint([(typed, "type")], word, f"({self.expression(self.names, 1)})")

    def limit(self):
        typed = self.having("type")
        if typed["type"].endswith("[]"):
            keys = ["min_items", "max_items"]
        elif "string" in typed["type"]:
            keys = ["min_length", "max_length"]
        else:
            keys = ["minimum", "maximum", "exclusive_minimum", "exclusive_maximum"]
        key = self.pick(keys)
        typed[key] = typed.get(key, 2) + self.pick([-1, 1])

    def pattern(self):
        typed = self.pick(each for each in self.typed if "string" in each.get("type", ""))
        typed["pattern"] = self.pick(PATTERNS)

    def enum_value(self):
        typed = self.having("enum")
        listed = [int(each) if typed.get("type") == "integer" else each for each in typed["enum"]]
        fresh = self.pick([0, 1, 7] if isinstance(listed[0], int) else ENUM_VALUES)
        typed["enum"] = sorted({fresh, *self.some(listed, 0, 1)} ^ {*listed})

    def enum_open(self):
        self.toggle(self.having("enum"), "open", True)

    def member(self):
        union = self.pick(self.tagged_unions())
        if self.one_in(2):
            union["one_of"].pop()
        else:
            union["one_of"].append(
                self.add_shape({"fields": {union["tag"]: {"const": self.pick(["new", 7])}}})
            )

    def optional(self):
        self.toggle(self.pick(self.all_fields), "optional", True)

    def meaning(self):
        self.pick(self.all_fields).update(self.pick([{"unit": "s"}, {"default": 1}]))

    def add_field(self):
        name = self.pick(["extra", "name", "old name", "count"])
        self.pick(self.holders)[name] = self.field(name)

    def remove_field(self, heir=None):
        holder = self.pick(filter(None, self.holders))
        name = self.pick(holder)
        for each in self.objects:
            if each["fields"] is holder and name in each.get("exactly_one_of", ()):
                each["exactly_one_of"].remove(name)
                each["exactly_one_of"] += [heir] if heir else []
        return holder, name, holder.pop(name)

    def rename_field(self):
        new = self.pick(["renamed", "again"])
        holder, name, field = self.remove_field(heir=new)
        holder[new] = {**field, **({} if self.one_in(4) else {"formerly": [name]})}
        if self.one_in(3):
            self.set_type(holder[new], self.free()[0])

    def merge_fields(self):
        holder, name, _ = self.remove_field()
        self.pick(holder.values()).setdefault("formerly", []).append(name)

    def choice(self):
        holder = self.pick(each for each in self.objects if len(each["fields"]) > 1)
        holder["exactly_one_of"] = self.some(holder["fields"], 2, 3)
        for name in holder["exactly_one_of"]:
            holder["fields"][name]["optional"] = True
            holder["fields"][name].pop("default", None)

    def add_envelope(self):
        envelopes = self.home["protocol"].setdefault("envelopes", {})
        envelopes.setdefault(self.pick(["event", "command"]), {})["id"] = self.field("id")

    def add_message(self):
        section = self.pick(["events", "commands"])
        message = self.message(self.protocol, section[:-1])
        self.home.setdefault(section, {})[f"new.{section}"] = message

    def payload(self):
        direction, _, message = self.any_message()
        for key in (*_OBJECT_KEYS, "data", "frame"):
            message.pop(key, None)
        message.update(self.message(self.protocol, direction))

    def any_message(self):
        sections = ((each, self.section(f"{each}s")) for each in ("event", "command"))
        return self.pick((d, *item) for d, messages in sections for item in messages.items())

    def layout_of(self, direction):
        frames = self.protocol.get("frames", {})
        return frames.get(direction, {} if {"event", "command"} & frames.keys() else frames)

    def layout(self):
        frames = {each: self.layout_of(each) for each in ("event", "command")}
        direction = self.pick(frames)
        optional = {**frames[direction], "payload_optional": True}
        frames[direction] = self.pick([*LAYOUTS, optional]) or {"tag": "type"}
        self.protocol["frames"] = copy.deepcopy(frames)

    def whole_frame(self):
        """A message before or after the others, often with a shape that overlaps one of theirs."""
        section = self.pick(["events", "commands"])
        framed = [self.shapes[each["frame"]] for each in self.messages if "frame" in each]
        loose = [{"type": "object"}, {"fields": {}, "open": True}, self.object()]
        name = self.add_shape(copy.deepcopy(self.pick(framed * 2 + loose)))
        added, present = (
            {name.lower(): {"frame": name, "name": f"Whole{name}"}},
            self.home.get(section, {}),
        )
        self.home[section] = added | present if self.one_in(2) else present | added

    def reverse_messages(self):
        file, section = self.pick(
            (f, s) for f in self.files.values() for s in ("events", "commands") if s in f
        )
        file[section] = dict([*file[section].items()][::-1])

    def returns(self):
        self.pick(self.messages)["returns"] = self.expression(self.names)

    def preset(self):
        """JSON-RPC in place of the spec's own layout, with a request in each direction."""
        for key in ("frames", "envelopes", "replies", "lifecycle"):
            self.protocol.pop(key, None)
        self.protocol["preset"] = "json-rpc"
        for each in self.messages:
            for key in ("refusals", "during", "enters", "answered_by", "stream"):
                each.pop(key, None)
        for section in ("events", "commands"):
            self.pick(self.section(section).values())["returns"] = self.expression(self.names)

    def answer(self):
        direction, _, message = self.any_message()
        answer = self.pick(self.section("commands" if direction == "event" else "events"))
        self.toggle(message, "answered_by", answer)

    def wire_tag(self):
        self.toggle(self.pick(self.messages), "tag", self.pick(["a tag", "new.events", 2]))

    def integer_tags(self):
        messages = self.section(self.pick(["events", "commands"])).values()
        for number, each in enumerate(messages, self.pick([0, 1])):
            each.update({} if "frame" in each else {"tag": number})

    def topic(self):
        topics = self.some(["a.a", "a.{region}", "{site}.a", "b"], 1, 2)
        self.pick(self.messages)["topic"] = topics

    def binary(self):
        self.toggle(
            self.home.setdefault(self.pick(["events", "commands"]), {}), "raw", {"binary": True}
        )

    def connection(self):
        connection = self.protocol.setdefault("connection", {"address": "wss://example.com"})
        field = self.pick([self.enum, self.number])()[0] | self.maybe(2, optional=True)
        part = connection.setdefault(self.pick(["parameters", "headers"]), {})
        part[self.pick(["rate", "key"])] = field

    def tuple(self):
        items = [self.expression(self.names, 1) for _ in range(self.pick([1, 2]))]
        items += self.pick([[], [], [f"...({self.expression(self.names, 1)})"]])
        written = f"[{', '.join(items)}]"
        self.set_type(
            self.pick(self.all_fields), {"type": self.pick([written, f"{written} | any[]"])}
        )

    def tuple_item(self):
        typed = self.pick(each for each in self.typed if each.get("type", "").startswith("["))
        item = self.expression(self.names, 1)
        typed["type"] = self.pick([f"[{item}, ", f"[{item} | "]) + typed["type"][1:]

    def closed(self):
        self.toggle(self.pick(self.objects), "closed", True)

    def nulls(self):
        self.toggle(self.protocol, "null_is_absent", self.pick([True, True, {"command": True}]))

    def field_nulls(self):
        field = self.pick(each for each in self.all_fields if each.get("optional"))
        self.toggle(field, "null_is_absent", self.pick([False, True]))

    def openness(self):
        self.toggle(self.pick(self.objects + self.tagged_unions()), "open", True)

    def format(self):
        self.set_type(self.pick(self.typed), {"type": "string", "format": self.pick(FORMATS)})

    def stability(self):
        self.toggle(self.pick(self.entries + self.all_fields), "unstable", True)

    def reservation(self):
        self.toggle(self.pick([self.protocol, *self.objects]), "reserved", ["gone"])

    def extend(self):
        self.toggle(self.pick(self.objects), "extends", self.pick(self.names))

    def tolerance(self):
        both = {"event": "tolerant", "command": "tolerant"}
        self.toggle(self.home["protocol"], "readers", self.pick(["tolerant", both]))

    def point_elsewhere(self):
        name = self.pick(self.names)
        self.repoint([self.mention_of(name)], name, self.pick(self.names))

    def rename_shape(self):
        name = self.pick(self.names)
        self.repoint(self.mentions(), name, self.add_shape(self.shapes[name]))
        for file in self.files.values():
            file.get("shapes", {}).pop(name, None)

    def rename_message(self):
        """One that nothing else names."""
        direction, type_, message = self.any_message()
        if "frame" in message or str(self.files).count(repr(type_)) > 1:
            raise _NothingToEdit
        message.setdefault("tag", type_)
        for file in self.files.values():
            if type_ in (section := file.get(f"{direction}s", {})):
                section[f"{type_}.now"] = section.pop(type_)

    def rename_placeholder(self):
        message = self.pick(each for each in self.messages if "topic" in each)
        topics = message["topic"] if type(message["topic"]) is list else [message["topic"]]
        message["topic"] = [each.replace("}", "s}") for each in topics]

    def copy_shape(self):
        name = self.pick(self.names)
        self.repoint(
            [self.mention_of(name)], name, self.add_shape(copy.deepcopy(self.shapes[name]))
        )

    def extract(self):
        typed = self.pick(self.typed)
        keys = {key: typed.pop(key) for key in list(typed) if key in _TYPE_KEYS}
        typed["type"] = self.add_shape(keys)

    def extract_payload(self):
        message = self.pick(each for each in self.messages if "fields" in each)
        keys = {key: message.pop(key) for key in _OBJECT_KEYS if key in message}
        message["data"] = self.add_shape(keys)

    def extract_base(self):
        holder = self.pick(each for each in self.objects if "extends" not in each)
        name = self.pick(holder["fields"])
        holder["extends"] = self.add_shape({"fields": {name: holder["fields"].pop(name)}})

    def extract_object(self):
        field = self.pick(each for each in self.all_fields if "fields" in each)
        field.pop("name", None)
        field["type"] = self.add_shape(
            {key: field.pop(key) for key in _OBJECT_KEYS if key in field}
        )

    def sink_envelope_field(self):
        """From the envelope into every flat payload."""
        direction = self.pick(
            each for each in ("event", "command") if self.layout_of(each).get("flat")
        )
        envelope = self.protocol.get("envelopes", {}).get(direction, {})
        messages = [m for m in self.section(f"{direction}s").values() if "frame" not in m]
        if not all("fields" in each for each in messages):
            raise _NothingToEdit
        field = envelope.pop(name := self.pick(envelope))
        for each in messages:
            each["fields"][name] = copy.deepcopy(field)

    def spell_out_frame(self):
        """A tagged message as an equal `frame`, where no other whole frame could take its place."""
        direction, type_, message = self.any_message()
        layout, others = self.layout_of(direction), self.section(f"{direction}s").values()
        if (
            any("frame" in each for each in others)
            or layout.get("payload_optional")
            or "fields" not in message
            or "preset" in self.protocol
            # A whole frame has no tag by which its renaming could be followed.
            or type_.endswith(".now")
        ):
            raise _NothingToEdit
        body = {key: message.pop(key) for key in _OBJECT_KEYS if key in message}
        if not layout.get("flat"):
            body = {"fields": {layout.get("payload", "data"): {"type": self.add_shape(body)}}}
            self.shapes = self.section("shapes")
        envelope = copy.deepcopy(self.protocol.get("envelopes", {}).get(direction, {}))
        body["fields"] |= {
            layout.get("tag", "type"): {"const": message.pop("tag", type_)},
            **envelope,
        }
        message["frame"] = self.add_shape(body)

    def reorder(self):
        """All but the unions whose members may overlap, since the first that fits is chosen."""
        for each in self.entries + self.all_fields:
            for key in {"fields", "enum", "one_of" if "tag" in each else ""} & each.keys():
                listed = each[key]
                each[key] = listed[::-1] if type(listed) is list else dict([*listed.items()][::-1])
            members = each.get("type", "(").split(" | ")
            holders = [m for m in members if m not in _SCALARS]
            if len(holders) <= 1 and not re.search(r"[(<]|\[[^]]", "".join(members)):
                each["type"] = " | ".join(members[::-1])

    def reorder_union(self):
        typed = self.pick(each for each in self.typed if " | " in each.get("type", ""))
        typed["type"] = re.sub(r"(\w+(?:\[\])*) \| (\w+(?:\[\])*)", r"\2 | \1", typed["type"])

    def respell_pattern(self):
        typed = self.having("pattern")
        typed["pattern"] = _SAME_PATTERNS.get(typed["pattern"], typed["pattern"])


# The two specs are swapped half the time, which turns each edit into its opposite.
CHANGES = [
    getattr(_Editor, name)
    for name in """retype widen overlap swap_word limit pattern enum_value enum_open member optional
    meaning add_field remove_field rename_field merge_fields choice add_envelope add_message payload
    tolerance point_elsewhere layout whole_frame whole_frame reverse_messages returns nulls
    openness format stability reservation extend reorder_union preset answer wire_tag integer_tags
    topic topic binary connection connection tuple tuple_item closed field_nulls""".split()
]
RESPELLINGS = [
    getattr(_Editor, name)
    for name in """rename_shape copy_shape extract extract_payload extract_base extract_object
    reorder sink_envelope_field spell_out_frame respell_pattern
    rename_message rename_placeholder""".split()
]
