"""Random text calls: a configuration, and steps of the app, the caller and a supervisor."""

import json

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from pinecall_gateway.conform.scene import BOOK
from pinecall_wire import strategies as wire

words = st.sampled_from(["Hello", "Friday, please.", "Sí, el viernes", "No"])
number = st.just("+12025550142")
small = st.dictionaries(st.sampled_from(["day", "born"]), st.integers(0, 2) | words, max_size=2)
tool = st.fixed_dictionaries(
    {key: st.just(value) for key, value in BOOK.items()},
    optional={
        "announce": words,
        "confirm": st.just("Booked {{day}}."),
        "pii": st.just(["day"]),
        "quiet": st.booleans(),
        "side_effect": st.sampled_from(["read", "write"]),
    },
)
config = st.fixed_dictionaries(
    {"tools": st.tuples(tool).map(list)},
    optional={
        "greeting": st.fixed_dictionaries({"say": words}),
        "events": st.just([{"name": "slot.freed", "from": ["app"]}]),
        "state_fields": st.lists(wire.state_field_spec(name="born"), max_size=1),
    },
)

# Pins make a command likely to be accepted. No configuration names a vendor or a document base:
# this runtime has neither.
ELSEWHERE = ("llm", "realtime", "stt", "judge", "voice", "docs", "uses_knowledge")
COMMANDS = {
    "agent.configure": wire.agent_configure(
        config=wire.agent_config(**dict.fromkeys(ELSEWHERE, wire.ABSENT))
    ),
    "agent.say": wire.agent_say(text=words) | wire.agent_say(),
    "agent.reply": wire.agent_reply(instructions=words),
    "call.attention": wire.call_attention(wait_s=600),
    "call.callback": wire.call_callback(number=number) | wire.call_callback(),
    "call.claim": wire.call_claim(),
    "call.dtmf": wire.call_dtmf(digits="1"),
    "call.event": wire.call_event(name=st.sampled_from(["slot.freed", "other"]), data=small),
    "call.hold": st.just({}),
    "call.log": wire.call_log(),
    "call.mute": st.just({}),
    "call.opt_out": wire.call_opt_out(),
    "call.transfer": wire.call_transfer(to=number) | wire.call_transfer(),
    "call.unhold": st.just({}),
    "participant.mute": wire.participant_mute(),
    "participant.remove": wire.participant_remove(),
    "prompt.set": wire.prompt_set(name=st.sampled_from(["identity", "view", "other"])),
    "room.invite": wire.room_invite(to=number),
    "room.send": wire.room_send(data=small),
    "session.configure": wire.session_configure(
        state=small, config=st.sampled_from([{}, {"language": "en"}])
    ),
    "state.set": wire.state_set(state=small) | wire.state_set(),
    "tools.set": wire.tools_set(tools=st.lists(tool | wire.tool_spec(), max_size=2)),
}
verb = st.one_of(
    wire.say_verb(text=words),
    wire.whisper_verb(text=words),
    wire.takeover_verb(),
    wire.release_verb(),
    wire.transfer_verb(to=number),
)
result = st.fixed_dictionaries({"output": small}) | st.fixed_dictionaries({"error": words})
step = st.one_of(
    *(st.tuples(st.just(type), data) for type, data in COMMANDS.items()),
    *[st.tuples(st.just("write"), st.fixed_dictionaries({"text": words})) for _ in range(3)],
    *[st.tuples(st.just("use tool"), result) for _ in range(3)],
    *[st.tuples(st.just("supervise"), verb) for _ in range(4)],
)
ending = st.one_of(
    st.just(("leave", {})),
    st.tuples(st.just("call.hangup"), wire.call_hangup()),
    st.tuples(st.just("supervise"), wire.end_verb()),
)


def draw(count, random_seed):
    scripts = []

    @seed(random_seed)
    @settings(
        max_examples=count,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(config, st.lists(step, min_size=3, max_size=8), ending)
    def collect(config, steps, last):
        scripts.append((config, [*steps, last]))

    collect()
    # PostgreSQL cannot store NUL.
    return json.loads(json.dumps(scripts).replace("\\u0000", "0"))
