"""Codes that tie a call to a page, and the keypad that can claim them."""

from contextlib import suppress
from typing import Literal

import pinecall_wire as wire

from ..base.refusals import Impossible, NoCode
from ..state import ENV, Agent, Call

DEFAULT_TTL_S = 600
_DIGITS = 4
_KEYED_WITHIN_S = 8
_TRIES = 3
# RFC 4733 numbers the keys in this order.
KEYS = "0123456789*#"


def issue(agent: Agent, ttl_s: float) -> wire.CodeIssued:
    shared = agent.shared
    if len(agent.codes) == 10**_DIGITS:
        raise Impossible(f"every code of {agent.slug!r} is in use")
    while (code := f"{shared.random.randrange(10**_DIGITS):0{_DIGITS}}") in agent.codes:
        pass
    issued = wire.CodeIssued(code=code, env=ENV, expires_at=shared.clock.now + ttl_s, log="public")
    agent.codes[code] = shared.clock.after(ttl_s, lambda: agent.codes.pop(code))
    agent.log.write(issued)
    return issued


def claim(call: Call, command: wire.CallClaim, via: Literal["keypad", "agent"] = "agent") -> None:
    if call.claim.tries >= _TRIES:
        raise NoCode(f"this call has used its {_TRIES} tries")
    # A refused claim counts too, or an app could guess codes without limit.
    call.claim.tries += 1
    code = command.code
    if code not in call.agent.codes:
        raise NoCode(f"the code {code} was not issued, has expired or is taken")
    call.shared.clock.cancel(call.agent.codes.pop(code))
    call.claim.code = code
    call.write(wire.CallClaimed(code=code, via=via))
    call.agent.log.write(wire.CodeClaimed(code=code, call=call.id))


def press(call: Call, key: str) -> None:
    call.write(wire.DtmfReceived.model_validate({"digit": key, "code": KEYS.index(key)}))
    recent = [each for each in call.claim.keyed if call.now - each[0] <= _KEYED_WITHIN_S]
    call.claim.keyed = [*recent, (call.now, key)] if key.isdigit() else []
    if len(call.claim.keyed) == _DIGITS:
        code, call.claim.keyed = "".join(digit for _, digit in call.claim.keyed), []
        with suppress(NoCode):
            claim(call, wire.CallClaim(code=code), "keypad")
