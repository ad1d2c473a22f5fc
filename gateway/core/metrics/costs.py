"""What a call used, and its price. Only the simulated vendors have prices, and they are made up."""

from collections.abc import Iterator
from typing import Literal, TypeAlias

import pinecall_wire as wire

from ..state import Call
from .state import Stage
from .vendors import SIMULATED

_Unit: TypeAlias = Literal["input_tokens", "output_tokens", "characters", "audio_seconds"]
_PRICES_USD: dict[Stage, dict[_Unit, float]] = {
    "llm": {"input_tokens": 1e-6, "output_tokens": 4e-6},
    "tts": {"characters": 3e-5},
    "stt": {"audio_seconds": 1e-4},
}


def usage(call: Call) -> Iterator[wire.ModelUsage]:
    for (stage, provider, model), used in call.meter.usage.items():
        audio_s = used["audio_ms"] / 1000
        if stage == "llm":
            yield wire.LLMModelUsage(
                provider=provider,
                model=model,
                input_tokens=used["input_tokens"],
                output_tokens=used["output_tokens"],
            )
        elif stage == "tts":
            yield wire.TTSModelUsage(
                provider=provider,
                model=model,
                characters_count=used["characters"],
                audio_duration=audio_s,
            )
        else:
            yield wire.STTModelUsage(provider=provider, model=model, audio_duration=audio_s)


def cost(call: Call) -> wire.Cost:
    rows, unpriced = [], []
    for (stage, provider, model), used in call.meter.usage.items():
        if provider != SIMULATED:
            unpriced.append(wire.UnpricedRow(provider=provider, model=model))
            continue
        for unit, price in _PRICES_USD[stage].items():
            quantity = used["audio_ms"] / 1000 if unit == "audio_seconds" else used[unit]
            rows.append(
                wire.CostRow(
                    provider=provider,
                    model=model,
                    unit=unit,
                    quantity=quantity,
                    unit_price_usd=price,
                    usd=quantity * price,
                )
            )
    return wire.Cost(usd=sum(row.usd for row in rows), rows=rows, unpriced=unpriced)
