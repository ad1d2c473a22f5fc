"""Writes the `metrics.*` entries. Latencies are made up; counts follow from the text."""

import pinecall_wire as wire

from ..conversation.state import Speech
from ..state import Call
from . import vendors
from .state import Stage

WORD_MS = 300
_STT_S, _TURN_END_S, _LLM_S, _TTS_S, _DETECTOR_S = 0.15, 0.25, 0.4, 0.2, 0.02


def count_tokens(text: str) -> int:
    return len(text.split())


def audio_ms(call: Call, words: int) -> int:
    return words * (round(call.script.seconds_per_word * 1000) or WORD_MS)


def _record_usage(call: Call, stage: Stage, **amounts: int) -> wire.Metadata:
    vendor = vendors.serving(call, stage)
    usage = call.meter.usage[stage, vendor.provider, vendor.model]
    for unit, amount in amounts.items():
        usage[unit] += amount
    return wire.Metadata(model_name=vendor.model, model_provider=vendor.provider)


def log_stt(call: Call, text: str) -> None:
    length_ms = audio_ms(call, count_tokens(text))
    call.write(
        wire.VADMetrics(
            label="vad",
            timestamp=call.now,
            idle_time=0,
            inference_duration_total=_DETECTOR_S,
            inference_count=count_tokens(text),
        )
    )
    call.write(
        wire.STTMetrics(
            label="stt",
            request_id=call.shared.ids.new("request"),
            timestamp=call.now,
            duration=_STT_S,
            audio_duration=length_ms / 1000,
            streamed=True,
            metadata=_record_usage(call, "stt", audio_ms=length_ms),
        )
    )
    call.write(
        wire.EOTInferenceMetrics(
            timestamp=call.now,
            total_duration=_DETECTOR_S,
            detection_delay=_DETECTOR_S,
            prediction_duration=_DETECTOR_S,
        )
    )


def of_user_turn(call: Call) -> wire.UserTurnMetrics:
    if not call.spoken:
        return wire.UserTurnMetrics()
    return wire.UserTurnMetrics(transcription_delay=_STT_S, end_of_turn_delay=_TURN_END_S)


def log_end_of_turn(call: Call, speech_id: str) -> None:
    call.write(
        wire.EOUMetrics(
            timestamp=call.now,
            end_of_utterance_delay=_TURN_END_S,
            transcription_delay=_STT_S,
            on_user_turn_completed_delay=0,
            speech_id=speech_id,
        )
    )


def log_interruption(call: Call) -> None:
    call.meter.interruptions += 1
    call.write(
        wire.InterruptionMetrics(
            timestamp=call.now,
            total_duration=_DETECTOR_S,
            prediction_duration=_DETECTOR_S,
            detection_delay=_DETECTOR_S,
            num_interruptions=call.meter.interruptions,
            num_backchannels=0,
            num_requests=call.meter.interruptions,
        )
    )


def log_llm(call: Call, speech_id: str, read: int, written: int) -> None:
    request_id = call.shared.ids.new("request")
    metadata = _record_usage(call, "llm", input_tokens=read, output_tokens=written)
    block: wire.WireModel
    if call.config.realtime:
        block = wire.RealtimeModelMetrics(
            request_id=request_id,
            timestamp=call.now,
            input_tokens=read,
            output_tokens=written,
            total_tokens=read + written,
            input_token_details=wire.RealtimeInputTokenDetails(text_tokens=read),
            output_token_details=wire.RealtimeOutputTokenDetails(text_tokens=written),
            metadata=metadata,
        )
    else:
        block = wire.LLMMetrics(
            label="llm",
            request_id=request_id,
            timestamp=call.now,
            duration=_LLM_S,
            ttft=_LLM_S,
            cancelled=False,
            completion_tokens=written,
            prompt_tokens=read,
            prompt_cached_tokens=0,
            total_tokens=read + written,
            tokens_per_second=written / _LLM_S,
            speech_id=speech_id,
            metadata=metadata,
        )
    call.write(block)


def log_tts(call: Call, speech: Speech) -> None:
    length_ms, characters = audio_ms(call, len(speech.deltas)), len(" ".join(speech.deltas))
    call.write(
        wire.TTSMetrics(
            label="tts",
            request_id=call.shared.ids.new("request"),
            timestamp=call.now,
            ttfb=_TTS_S,
            duration=_TTS_S,
            audio_duration=length_ms / 1000,
            cancelled=False,
            characters_count=characters,
            streamed=True,
            speech_id=speech.id,
            metadata=_record_usage(call, "tts", characters=characters, audio_ms=length_ms),
        )
    )


def of_agent_turn(call: Call, speech: Speech) -> wire.AgentTurnMetrics:
    return wire.AgentTurnMetrics(
        started_speaking_at=speech.started_at if speech.aloud else None,
        stopped_speaking_at=call.now if speech.aloud else None,
        llm_node_ttft=_LLM_S if speech.tokens else None,
        tts_node_ttfb=_TTS_S if speech.aloud else None,
    )
