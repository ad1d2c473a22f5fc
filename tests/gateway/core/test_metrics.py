from unittest.mock import ANY

from pinecall_gateway import UseTool
from support.gateway_logs import data


def simulated(model):
    return {"model_name": model, "model_provider": "simulated"}


def test_each_block_of_a_spoken_exchange_follows_from_its_text(gateway, call):
    call.say("one two three", "Hi  there")
    log, now = call.log, {"timestamp": gateway.now}
    joined = {"speech_id": log.last("turn.user").speech_id}
    request = {**now, "request_id": ANY}
    assert data(
        log,
        "metrics.vad",
        "metrics.stt",
        "metrics.eot",
        "metrics.eou",
        "metrics.llm",
        "metrics.tts",
    ) == [
        dict(
            now,
            type="vad_metrics",
            label="vad",
            idle_time=0,
            inference_duration_total=0.02,
            inference_count=3,
        ),
        dict(
            request,
            type="stt_metrics",
            label="stt",
            duration=0.15,
            audio_duration=0.9,
            streamed=True,
            metadata=simulated("stt"),
        ),
        dict(
            now,
            type="eot_inference_metrics",
            total_duration=0.02,
            detection_delay=0.02,
            prediction_duration=0.02,
        ),
        dict(
            now | joined,
            type="eou_metrics",
            end_of_utterance_delay=0.25,
            transcription_delay=0.15,
            on_user_turn_completed_delay=0,
        ),
        dict(
            request | joined,
            type="tts_metrics",
            label="tts",
            ttfb=0.2,
            duration=0.2,
            audio_duration=0.6,
            cancelled=False,
            characters_count=8,
            streamed=True,
            metadata=simulated("tts"),
        ),
        dict(
            request | joined,
            type="llm_metrics",
            label="llm",
            duration=0.4,
            ttft=0.4,
            cancelled=False,
            completion_tokens=2,
            prompt_tokens=3,
            prompt_cached_tokens=0,
            total_tokens=5,
            tokens_per_second=5,
            metadata=simulated("llm"),
        ),
    ]
    ids = {frame.data.request_id for frame in log.of("metrics.stt", "metrics.llm", "metrics.tts")}
    assert [id_.split("_")[0] for id_ in ids] == ["request"] * 3
    assert [turn["metrics"] for turn in data(log, "turn.user", "turn.agent")] == [
        {"transcription_delay": 0.15, "end_of_turn_delay": 0.25},
        {
            "started_speaking_at": gateway.now,
            "stopped_speaking_at": gateway.now,
            "llm_node_ttft": 0.4,
            "tts_node_ttfb": 0.2,
        },
    ]


def test_of_the_blocks_only_the_vads_is_ephemeral(call):
    call.say("Hi")
    assert [f.type for f in call.log if f.ephemeral and f.type.startswith("metrics")] == [
        "metrics.vad"
    ]


def test_the_model_reads_the_prompt_the_history_its_instructions_and_whispers(app, call):
    call.say("one two", "three")
    app.send("prompt.set", call, name="view", text="a b c d")
    call.supervise("takeover")
    call.supervise("whisper", text="w " * 8)
    call.script(UseTool("hidden", {"a": 1, "b": 2}), "x")
    got = app.send("supervisor.verb", call, by={"id": "s"}, verb={"verb": "release"})
    # The release brings 14 words of instructions.
    assert [(f.data.prompt_tokens, f.data.completion_tokens) for f in got.of("metrics.llm")] == [
        (29, 3),
        (29, 1),
    ]


def test_interruptions_are_counted_as_they_happen(gateway, app):
    call = gateway.ring("clinic", seconds_per_word=1)
    for _ in range(3):
        call.say("Hi")
    same = {"type": "interruption_metrics", "timestamp": gateway.now, "num_backchannels": 0}
    same |= dict.fromkeys(("total_duration", "prediction_duration", "detection_delay"), 0.02)
    assert data(call.log, "metrics.interruption") == [
        dict(same, num_interruptions=count, num_requests=count) for count in (1, 2)
    ]


def test_a_written_interruption_has_no_detector(gateway, app):
    call = gateway.ring("clinic", "whatsapp")
    call.interrupt("Wait")
    assert app.send("agent.say", call, text="a b").of("turn.agent")[0].data.interrupted
    assert not call.log.of("metrics.interruption")


def test_a_speech_to_speech_model_reports_realtime_blocks(gateway, app):
    app.configure(
        realtime={"provider": "acme", "model": "live"}, llm={"provider": "b", "model": "c"}
    )
    call = gateway.ring("clinic")
    call.say("one two three", "Hi there")
    assert data(call.log, "metrics.realtime", "metrics.llm") == [
        {
            "type": "realtime_model_metrics",
            "request_id": ANY,
            "timestamp": gateway.now,
            "input_tokens": 3,
            "output_tokens": 2,
            "total_tokens": 5,
            "input_token_details": {"text_tokens": 3},
            "output_token_details": {"text_tokens": 2},
            "metadata": {"model_name": "live", "model_provider": "acme"},
        }
    ]
