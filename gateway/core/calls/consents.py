"""The org's do-not-call list: the newest row for a number decides."""

from typing import Literal

import pinecall_wire as wire

from ..base.numbers import dialed_digits, number_key
from ..base.refusals import BadShape, Refused
from ..state import Call, Consent, SharedState


def record(shared: SharedState, number: str, consent: Consent) -> None:
    shared.consents.setdefault(number_key(number), []).append(consent)


def standing(shared: SharedState, number: str) -> Literal["consented", "opted_out", "unknown"]:
    if not (known := shared.consents.get(number_key(number))):
        return "unknown"
    return "opted_out" if known[-1].kind == "opt_out" else "consented"


def require_callable(shared: SharedState, destination: str) -> None:
    if standing(shared, destination) == "opted_out":
        raise Refused(f"{destination!r} opted out (do-not-call): record a new consent first")


def opt_out(call: Call, command: wire.CallOptOut) -> None:
    if call.opening.channel == "web" or not dialed_digits(call.remote_party):
        raise BadShape("only a phone number can opt out, and the other party has none")
    row = Consent("opt_out", "call", command.note, None, call.agent.slug, call.id, call.now)
    record(call.shared, call.remote_party, row)
