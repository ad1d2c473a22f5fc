import pytest

from pinecall_gateway import Gateway, UseTool
from pinecall_wire import AvatarMetrics

CALL_EVENTS = """
    agent.state agent.transcript call.attached call.claimed call.dialing call.ended call.line
    call.ringing call.score call.started call.summary call.transferred dtmf.received
    metrics.avatar metrics.eot metrics.eou metrics.interruption metrics.llm metrics.realtime
    metrics.stt metrics.tts metrics.vad turn.agent turn.user user.state user.transcript
    vendor.switched
""".split()


def busy_day(seed=0):
    gateway = Gateway(seed)
    gateway.add_judge("kind", "held")
    first = gateway.connect("clinic")
    first.configure(
        greeting={"say": "Good morning to you", "allow_interruptions": True},
        tools=[{"name": "book", "description": "Books.", "parameters": {"type": "object"}}],
    )
    call = gateway.ring("clinic", seconds_per_word=0.25)
    gateway.advance(0.3)
    call.say("Friday please", UseTool("book"), "That did not work")
    app = gateway.connect("clinic")
    first.drop()
    call.vendor_fails("llm")
    gateway.advance(40)
    call.press(gateway.issue_code("clinic").code)
    call.report(AvatarMetrics(timestamp=gateway.now))
    call.say("Then a person", "I will put you through")
    gateway.advance(0.5)
    app.send("call.mute", call)
    app.send("call.transfer", call, to="+12025550177")
    gateway.advance(1)
    app.configure(realtime={"provider": "acme", "model": "live"})
    gateway.call(app.send("call.dial", to="+12025550177", from_="+12025550100")[0].call).say("Hi")
    return call.log, first.entries + app.entries


@pytest.fixture(scope="module")
def day():
    return busy_day()


def test_each_of_the_27_call_events_can_be_produced(day):
    assert len(CALL_EVENTS) == 27
    assert set(CALL_EVENTS) - {entry.type for entry in day[1]} == set()


def test_the_same_steps_give_the_same_bytes_and_another_seed_other_ids(day):
    assert busy_day()[1] == day[1]
    other = busy_day(seed=1)[0]
    assert other.types == day[0].types
    assert other[0].call != day[0][0].call


def test_deltas_join_to_the_text_of_their_turn(day):
    log = day[0]
    assert [turn.data.interrupted for turn in log.of("turn.agent")] == [True, False, False]
    for turn in log.of("turn.agent"):
        deltas = [f for f in log.of("agent.transcript") if f.data.speech_id == turn.data.speech_id]
        assert " ".join(delta.data.text for delta in deltas) == turn.data.text
        assert deltas[-1].seq < turn.seq


def test_the_summary_follows_from_the_log(day):
    log = day[0]
    summary, ended = log.last("call.summary"), log.last("call.ended")
    assert summary.turns == len(log.of("turn.user", "turn.agent")) == 5
    lasted = ended.ended_at - log.last("call.started").started_at
    assert summary.duration_s == ended.duration_s == pytest.approx(lasted)
    summed = {
        "llm": {"input_tokens": "prompt_tokens", "output_tokens": "completion_tokens"},
        "tts": {"characters_count": "characters_count", "audio_duration": "audio_duration"},
        "stt": {"audio_duration": "audio_duration"},
    }
    assert [row.model for row in summary.usage] == ["tts", "stt", "llm", "llm-fallback"]
    for row in summary.usage:
        stage = row.type.removesuffix("_usage")
        blocks = [
            f.data for f in log.of(f"metrics.{stage}") if f.data.metadata.model_name == row.model
        ]
        for total, part in summed[stage].items():
            assert getattr(row, total) == pytest.approx(sum(getattr(b, part) for b in blocks))
    assert summary.cost.usd == sum(row.usd for row in summary.cost.rows) > 0
