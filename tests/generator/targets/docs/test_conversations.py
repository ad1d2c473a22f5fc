import json
import re

from markdown_it import MarkdownIt

from support.node import ask, needs
from support.random_specs import load_data
from support.specs import pinecall_spec
from wiresmith.breaking import compare
from wiresmith.targets.docs import emit

NAMES = [
    *("end", "wrap: a", "a;b", "#35;", "%%{init: {}}%%", "a->>b: c", "<b>x</b>", "a<br>b"),
    *('a@{"type": "x"}', "`a` **b**", "```", "$$x$$", "Ünï 名", "style a:#1;"),
]


def spec_of(steps):
    wire = {
        "protocol": {"name": "demo", "version": "1"},
        "commands": {"say": {"fields": {"text": "string"}}},
        "events": {"say": {"name": "Said"}},
    }
    talks = {"talks.yaml": {"conversations": {"A [talk]": {"steps": steps}}}} if steps else {}
    return load_data({"wire.yaml": wire, **talks})


def fences(page, language):
    return [each.content for each in MarkdownIt().parse(page) if each.info == language]


def test_a_conversation_and_its_messages_link_to_each_other():
    pages = emit(spec_of([{"command": "say", "note": "Says **so**."}]))
    assert "Client sends [`say`](wire.md#command.say).\n\nSays **so**." in pages["talks.md"]
    (anchor,) = re.findall(r"Shown in.*\(talks\.md#(.*)\)", pages["wire.md"])
    assert f'id="{anchor}"' in pages["talks.md"]


def test_the_frames_are_shown_whole():
    texts = [*NAMES, 'a,\n\n\n": {', "\u2028", "x" * 200]
    page = emit(spec_of([{"command": "say", "data": {"text": each}} for each in texts]))["talks.md"]
    frames = [{"type": "say", "data": {"text": each}} for each in texts]
    assert [json.loads(each) for each in fences(page, "json")] == frames


@needs("mermaid")
def test_mermaid_reads_each_step_as_an_arrow_and_names_as_text():
    hostile = spec_of([{each: "say", "client": n} for n in NAMES for each in ("command", "event")])
    diagrams, expected = [], []
    for spec in (hostile, pinecall_spec()):
        drawn = (each for page in emit(spec).values() for each in fences(page, "mermaid"))
        diagrams += (each for each in drawn if each.startswith("sequenceDiagram"))
        expected += (
            [
                [step.client, "Server", step.type]
                if step.direction == "command"
                else ["Server", step.client, step.type]
                for step in conversation.steps
            ]
            for page in spec.reading_order
            for conversation in page.conversations
        )
    assert len(expected) > 3
    found = ask("mermaid.js", diagrams)
    assert [[list(map(shown, arrow)) for arrow in each] for each in found] == expected


def shown(text):
    """Mermaid holds an entity in this form until it draws."""
    return re.sub(r"ﬂ°°(\d+)¶ß", lambda found: chr(int(found[1])), text).replace("\u200b", "")


def test_breaking_passes_over_conversations():
    none, one, other = map(spec_of, ([], [{"command": "say"}], [{"event": "say"}]))
    for old, new in ((none, one), (one, other), (one, none)):
        assert not compare(old, new)
