"""The gateway plays each example conversation of Pinecall's spec.

The commands are the conversation's own. A script plays everybody but the apps, and runs on to its
next `yield` whenever the conversation waits for an event that has not come.
"""

import json
import re
from dataclasses import replace

import pytest

from pinecall_gateway import Gateway, UseTool
from support.specs import pinecall_spec

CONVERSATIONS = {each.name: each for page in pinecall_spec().pages for each in page.conversations}
AGENT, CALLER, FRONT_DESK = "clinic", "+12025550143", "+12025550177"
FIND_SLOTS = {"name": "find_slots", "description": "Finds.", "parameters": {"type": "object"}}
# The gateway makes these up, so each need only stand for the same value throughout.
IDS = ("call", "app", "call_id", "speech_id")


def call_with_a_tool(gateway, apps):
    call = gateway.ring(AGENT, from_=CALLER)
    yield
    asking = UseTool("find_slots", {"day": "friday"})
    call.say("I need an appointment on Friday.", asking, "Friday at nine is free.")
    yield
    call.hang_up()
    yield


def cold_transfer(gateway, apps):
    apps["App"].register(AGENT)
    gateway.far_end(FRONT_DESK, "answers", after_s=4)
    call = gateway.ring(AGENT, from_=CALLER)
    yield
    gateway.advance(4)
    yield
    return call


def warm_transfer(gateway, apps):
    call = yield from cold_transfer(gateway, apps)
    call.hang_up()
    yield


def deploy(gateway, apps):
    apps["Old app"].register(AGENT)
    apps["Old app"].configure(tools=[FIND_SLOTS])
    gateway.ring(AGENT, from_=CALLER).use_tool("find_slots", day="friday")
    yield


SCRIPTS = {
    "A call with a tool": call_with_a_tool,
    "A cold transfer": cold_transfer,
    "A warm transfer": warm_transfer,
    "A deploy": deploy,
}


def play(conversation):
    gateway = Gateway()
    apps = {name: gateway.connect() for name in dict.fromkeys(s.client for s in conversation.steps)}
    script = SCRIPTS[conversation.name](gateway, apps)
    read, ids = dict.fromkeys(apps, 0), {}

    def found(step):
        entries = apps[step.client].entries
        while read[step.client] < len(entries):
            frame = json.loads(entries[read[step.client]].text)
            read[step.client] += 1
            if (learnt := matched(step, frame, ids)) is not None:
                ids.update(learnt)
                return True
        return False

    for number, step in enumerate(conversation.steps, 1):
        if step.direction == "command":
            read.update({name: len(app.entries) for name, app in apps.items()})
            answers = apps[step.client].send_frame(with_ids(step.frame, ids))
            if "error" not in (each.type for each in conversation.steps[number : number + 1]):
                assert [each for each in answers if each.type == "error"] == []
            continue
        while not found(step):
            waiting = f"step {number}, {step.type}, never came\n{gateway.timeline()}"
            assert next(script, "over") != "over", waiting


def with_ids(value, ids):
    return json.loads(re.sub(r"\w+", lambda word: ids.get(word[0], word[0]), json.dumps(value)))


def matched(step, frame, ids):
    """The ids that the frame gives a meaning, or None if it is not this step."""
    shown = {"call": step.frame["call"], **step.frame["data"]}
    real = {"call": frame["call"], **frame["data"]}
    if (frame["type"], frame["agent"]) != (step.type, step.frame["agent"]):
        return None
    learnt = {shown[key]: real[key] for key in IDS if shown.get(key) and real.get(key)} | ids
    wanted = with_ids({key: shown[key] for key in ("call", *(step.stated or ()))}, learnt)
    return learnt if wanted == {key: real.get(key) for key in wanted} else None


def test_each_conversation_has_a_script():
    assert SCRIPTS.keys() == CONVERSATIONS.keys()


@pytest.mark.parametrize("name", CONVERSATIONS)
def test_the_gateway_plays_the_conversation(name):
    play(CONVERSATIONS[name])


def test_a_wrong_value_a_wrong_order_and_a_missing_command_are_noticed():
    right = CONVERSATIONS["A cold transfer"]
    started, command, transferred, ended = right.steps
    frame = {**ended.frame, "data": {**ended.frame["data"], "reason": "timeout"}}
    for steps in (
        (started, command, transferred, replace(ended, frame=frame)),
        (started, command, ended, transferred),
        (started, transferred, ended),
    ):
        with pytest.raises(AssertionError, match="never came"):
            play(replace(right, steps=steps))
