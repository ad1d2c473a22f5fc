import pytest

from support.specs import load_text
from wiresmith.errors import SpecError

SPEC = """\
protocol:
  name: jobs
  version: 1.0.0
  envelopes:
    event: {job: {type: string, example: j1}}
    command: {job: {type: string, example: j1}, id: {type: string, optional: true}}
  replies:
    id: id
    result: {event: ok, id: data.id, value: data.value}
    refusal: {event: failed, id: data.id, code: data.code}
  lifecycle: {per: job, states: {new: , running: , done: }}
events:
  started:
    during: [new]
    enters: running
    fields: {by: string, pages: integer, note: {type: string, optional: true}}
    examples: [{by: ana, pages: 3, note: urgent}]
  finished: {during: [running], enters: done}
  ok: {fields: {id: string, value: any}}
  failed: {fields: {code: string, id: {type: string, optional: true}}}
commands:
  cancel: {during: [running], refusals: {too_late: It is over.}, returns: boolean}
  ask: {returns: integer}
"""


def load(*steps):
    lines = "".join(f"    - {{{step}}}\n" for step in steps)
    return load_text(SPEC, talk=f"conversations:\n  A job:\n    steps:\n{lines}")


def test_a_step_is_a_whole_frame_that_the_example_completes():
    spec = load("event: started", "event: started, data: {pages: 9}, envelope: {job: j2}")
    (conversation,) = (each for page in spec.pages for each in page.conversations)
    assert [step.frame for step in conversation.steps] == [
        {"type": "started", "job": "j1", "data": {"by": "ana", "pages": 3, "note": "urgent"}},
        {"type": "started", "job": "j2", "data": {"by": "ana", "pages": 9}},
    ]


@pytest.mark.parametrize(
    "steps",
    [
        ["event: finished"],
        ["event: finished, client: A", "event: finished, client: B"],
        ["event: finished", "command: cancel", "event: failed, data: {code: too_late}"],
        ["event: started", "event: failed, data: {code: out_of_paper}"],
        # Replies and commands may go unshown, and a reply is not held to a command long before it.
        ["command: cancel", "event: finished", "event: failed, data: {code: out_of_paper}"],
        ["command: cancel", "command: ask", "event: ok, data: {value: 1}"],
        [
            "command: cancel, envelope: {id: a}",
            "command: ask, envelope: {id: a}",
            "event: ok, data: {id: a, value: 1}",
        ],
        [
            "command: ask, envelope: {id: a}",
            "event: ok, data: {id: a, value: 1}",
            "command: cancel, envelope: {id: b}",
            "event: ok, data: {id: a, value: 2}",
        ],
    ],
)
def test_what_a_connection_may_see_loads(steps):
    assert [len(each.steps) for page in load(*steps).pages for each in page.conversations] == [
        len(steps)
    ]


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        (["event: startd"], "unknown event 'startd'; did you mean 'started'?"),
        (["note: Hm"], "exactly one of 'command' and 'event'"),
        (["event: started, data: {pages: many}"], "invalid data: pages: "),
        (["event: started, data: {page: 1}"], "invalid data: page"),
        (["event: started, data: [1]"], "invalid data: "),
        (["event: started, envelope: {job: 1}"], "invalid 'job'"),
        (["event: started, envelope: {jobs: a}"], "unknown event envelope field 'jobs'"),
        (["event: finished", "event: started"], "only during new, but job 'j1' is done"),
        (["event: finished", "command: cancel"], "no refusal follows"),
        (["command: cancel", "event: failed, data: {code: busy}"], "the spec gives it 'too_late'"),
        (["command: cancel", "event: ok, data: {value: 1}"], "the result of cancel: expected"),
        (
            [
                "command: cancel, envelope: {id: a}",
                "event: finished",
                "event: failed, data: {code: busy, id: a}",
            ],
            "cancel was refused with 'busy'",
        ),
    ],
)
def test_a_wrong_step_is_reported_at_its_line(steps, words):
    with pytest.raises(SpecError) as raised:
        load(*steps)
    (problem,) = raised.value.problems
    assert (problem.position.file, problem.position.line) == ("talk.yaml", 3 + len(steps))
    assert words in problem.message


def test_a_name_is_used_once_and_steps_are_limited():
    talk = "conversations: {A job: {steps: [{event: started}]}}"
    with pytest.raises(SpecError, match="'A job' is defined twice"):
        load_text(SPEC, one=talk, two=talk)
    with pytest.raises(SpecError, match="'steps' is over the limit of 200"):
        load(*["command: cancel"] * 201)
