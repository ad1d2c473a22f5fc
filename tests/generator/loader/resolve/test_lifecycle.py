import pytest

from support.specs import import_package, load_text
from wiresmith.errors import SpecError

SPEC = """\
protocol:
  name: jobs
  version: 1.0.0
  envelopes:
    event: {job: string | null, tags: "string[]"}
    command: {job: string}
  lifecycle:
    per: job
    states: {new: Not yet known., running: , done: }
events:
  started: {during: [new], enters: running}
  progress: {during: [running]}
  finished: {during: [running], enters: done}
  notice:
commands:
  cancel: {during: [running]}
"""


def problems(text):
    with pytest.raises(SpecError) as raised:
        load_text(text)
    return [(each.position.line, each.message) for each in raised.value.problems]


def test_events_narrow_and_move_the_possible_states():
    spec = load_text(SPEC)
    lifecycle, events = spec.protocol.lifecycle, spec.messages["event"]
    anywhere = lifecycle.all_states
    assert (lifecycle.start, lifecycle.final_states(events.values())) == ("new", {"done"})
    assert lifecycle.step(anywhere, events["notice"]) == {"new", "running", "done"}
    assert lifecycle.step(anywhere, events["progress"]) == {"running"}
    assert lifecycle.step(anywhere, events["finished"]) == {"done"}
    assert lifecycle.step(frozenset({"done"}), events["started"]) == set()


def test_a_frame_has_a_life_only_if_it_names_one():
    lifecycle = load_text(SPEC).protocol.lifecycle
    frames = [{"job": "a"}, {"job": 0}, {"job": None}, {}, {"job": []}]
    assert list(map(lifecycle.life_of, frames)) == ["a", 0, None, None, None]
    assert load_text(SPEC.replace("per: job", "")).protocol.lifecycle.life_of({}) is not None


def test_the_registry_holds_the_lifecycle(tmp_path):
    wire = import_package(load_text(SPEC), tmp_path)
    assert (wire.LIFECYCLE.per, wire.LIFECYCLE.start) == ("job", "new")
    assert (wire.EVENTS["started"].during, wire.EVENTS["started"].enters) == (("new",), "running")
    assert (wire.EVENTS["notice"].during, wire.COMMANDS["cancel"].during) == (None, ("running",))


MANY = "".join(f"s{number}: , " for number in range(198))
MISTAKES = {
    "misspelt during": ("cancel: {during: [running", "cancel: {during: [runing", 16, "'running'?"),
    "misspelt enters": ("enters: done", "enters: don", 13, "unknown state 'don'"),
    "misspelt key": ("enters: done", "enter: done", 13, "did you mean 'enters'?"),
    "never entered": (", enters: done", "", 9, "no event has it under 'enters'"),
    "entered from itself": ("[running], enters", "[done], enters", 9, "from the start, 'new'"),
    "listed twice": ("[new]", "[new, new]", 11, "listed twice"),
    "empty during": ("[new]", "[]", 11, "must list at least 1"),
    "during as text": ("[new]", "new", 11, "put it in [ ]"),
    "enters as a list": ("enters: done", "enters: [done]", 13, "must be text"),
    "a command enters": ("cancel: {", "cancel: {enters: done, ", 16, "unknown key 'enters'"),
    "misspelt per": ("per: job", "per: jobs", 8, "did you mean 'job'?"),
    "per of events only": ("command: {job: string}", "", 8, "add it to 'envelopes.command'"),
    "per is a list": ("{job: string}", '{job: "string[]"}', 8, "must be text or a number"),
    "no states": ("states: {new: Not yet known., running: , done: }", "", 8, "needs 'states'"),
    "states as a list": ("{new: Not yet known., running: , done: }", "[new]", 9, "a mapping"),
    "too many states": ("done: }", f"{MANY}done: }}", 9, "over the limit of 200"),
    "a blank state": ("done: }", 'done: , " ": }', 9, "visible text"),
}


@pytest.mark.parametrize(("old", "new", "line", "says"), MISTAKES.values(), ids=MISTAKES)
def test_one_mistake_is_one_located_problem(old, new, line, says):
    [(found, message)] = problems(SPEC.replace(old, new))
    assert found == line
    assert says in message


def test_order_needs_a_lifecycle():
    found = problems("events:\n  a: {during: [x]}\n  b: {enters: x}\n")
    assert [message.split(";")[0] for _, message in found] == [
        "'during' needs states",
        "'enters' needs states",
    ]
