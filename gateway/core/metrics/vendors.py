"""The vendors behind each stage of a call, and their fallbacks."""

import pinecall_wire as wire

from ..base.input_checks import require_one_of
from ..base.refusals import Impossible
from ..state import Call
from .state import Stage, Vendor

SIMULATED = "simulated"


def _configured(call: Call, stage: Stage) -> Vendor:
    """The vendor in the config. It is fixed when the stage is first used."""
    if stage not in call.meter.vendors:
        config = call.config
        chosen = {"llm": config.realtime or config.llm, "stt": config.stt, "tts": config.voice}
        named = chosen[stage] or wire.ModelConfig(provider=SIMULATED, model=stage)
        call.meter.vendors[stage] = Vendor(named.provider, named.model or stage)
    return call.meter.vendors[stage]


def serving(call: Call, stage: Stage) -> Vendor:
    first = _configured(call, stage)
    return first if first.up else Vendor(SIMULATED, f"{stage}-fallback")


def switch(call: Call, stage: Stage, up: bool) -> None:
    """The stage's first vendor goes down or comes back."""
    require_one_of(stage, Stage)
    first = _configured(call, stage)
    if first.up == up:
        raise Impossible(f"the {stage} vendor is already {'up' if up else 'down'}")
    first.up = up
    now_serving = serving(call, stage)
    call.write(
        wire.VendorSwitched(
            stage=stage,
            vendor=first.provider,
            model=first.model,
            available=up,
            serving=now_serving.provider,
            serving_model=now_serving.model,
        )
    )
