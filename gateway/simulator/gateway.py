"""`Gateway`: the in-process gateway that a test drives."""

import logging
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from random import Random
from typing import Annotated, Any, TypeAlias

import pinecall_wire as wire

from ..core.agents import agents, dev, sockets
from ..core.base.clock import Clock
from ..core.base.ids import Ids
from ..core.base.input_checks import checked_text, require_duration, require_one_of
from ..core.base.language_model import Model
from ..core.base.numbers import number_key
from ..core.base.refusals import Impossible
from ..core.calls import consents, starting
from ..core.codes import codes
from ..core.state import Agent, Consent, ConsentKind, DialOutcome, DialResult, Judge, SharedState
from . import openings
from .app import App
from .call import SimulatedCall
from .frames import Frames
from .link import SERVICE_RESTART, Link
from .search import Chunk, sources

LOGGER = logging.getLogger("pinecall_gateway")
NEW_YEAR_2026 = 1767225600.0
KEEP_SEALED = 2_000
CLOSED_LINKS_KEPT = 32
_RINGS_OUT_S = 30
_CALLS_IN_A_TIMELINE = 10
Moment: TypeAlias = Annotated[float, "unix seconds"]


class Gateway:
    """The same seed and the same steps give the same logs, byte for byte."""

    def __init__(
        self, seed: int = 0, *, now: float = NEW_YEAR_2026, keep_sealed: int = KEEP_SEALED
    ) -> None:
        require_duration(now)
        self.shared = SharedState(Clock(now), Ids(seed), Random(seed), keep_sealed)
        self.links: dict[str, Link] = {}
        """By app id, oldest first: the open ones, and the last few that closed."""
        self.on_restart: set[Callable[[], object]] = set()
        self._search_results: dict[str | None, list[Chunk]] = {}
        self._next_sweep = 0

    @property
    def now(self) -> float:
        return self.shared.clock.now

    def advance(self, seconds: float) -> None:
        """Time passes, and what falls due happens."""
        require_duration(seconds)
        require_duration(self.now + seconds)
        self.shared.clock.advance_to(self.now + seconds)

    def connect(self, agent: str | None = None, **fields: Any) -> App:
        """A new socket. Given an agent, it registers that, with these `agent.register` fields."""
        app = App(self.shared)
        self.admit(app)
        if agent is not None:
            app.register(agent, **fields)
        return app

    def admit(self, link: Link) -> None:
        """Makes a new socket known to `link` and `restart`."""
        # Sweeping in bulk keeps the cost of a connection flat.
        if len(self.links) >= self._next_sweep:
            closed = [id_ for id_, each in self.links.items() if not each.open]
            for id_ in closed[:-CLOSED_LINKS_KEPT]:
                del self.links[id_]
            self._next_sweep = 2 * len(self.links)
        self.links[link.id] = link

    def link(self, name: str) -> Link:
        """The socket with this app id, or the newest that holds this agent."""
        holders = agents.look_up(self.shared, name).registrations
        if link := self.links.get(next(reversed(holders)).id if holders else name):
            return link
        raise Impossible(f"{name!r} is neither an app's id nor an agent that an app holds")

    def restart(self) -> None:
        """App sockets close with 1012, and streams end. Open calls wait, parked, for an app."""
        for agent in self.shared.agents.values():
            sockets.take_no_more_calls(agent)
        for link in self.links.values():
            link.drop(SERVICE_RESTART, "the gateway is restarting")
        for end in list(self.on_restart):
            end()

    def kill(self, agent: str, by: str = "test") -> list[str]:
        """Takes the agent from every app that holds it, and returns their ids."""
        return [socket.id for socket in sockets.kill(agents.look_up(self.shared, agent), by)]

    def script_search(self, *chunks: Mapping[str, Any], query: str | None = None) -> None:
        """Sets this query's results. Without a query, sets the results of all others."""
        self._search_results[query] = [Chunk(**chunk) for chunk in chunks]

    def search(
        self, call: str, query: str, k: int | None = None, speech_id: str | None = None
    ) -> list[Chunk]:
        """The app searches on a call. What it finds is logged as `docs.sources`."""
        self.call(call)
        if chunks := self._search_results.get(query, self._search_results.get(None, []))[:k]:
            self.shared.calls[call].write(sources(query, chunks, speech_id))
        return chunks

    def ring(
        self,
        agent: str | None = None,
        channel: wire.Channel = "phone",
        *,
        from_: str | None = None,
        to: str | None = None,
        medium: wire.Medium | None = None,
        caller: wire.Contact | None = None,
        app: str | None = None,
        seconds_per_word: float = 0,
        answer: bool = True,
        external_id: str | None = None,
        direction: wire.Direction = "inbound",
        started_at: Moment | None = None,
        **started: Any,
    ) -> SimulatedCall:
        """A call for an agent, or for the agent that holds the number at its end of the call.

        An outbound one is placed by the platform, and answered at once. The clock moves on to
        `started_at` first. `started` sets other fields of `call.started`, such as `state`.
        """
        require_duration(seconds_per_word)
        require_one_of(direction, wire.Direction)
        spoken, is_inbound = _is_spoken(channel, medium), direction == "inbound"
        if not answer and (started_at is not None or not is_inbound):
            raise Impossible("only an inbound call with no `started_at` can be left ringing")
        ours, theirs = (to, from_) if is_inbound else (from_, to)
        called = self._called(agent, ours)
        opening = openings.first_entry(called, direction, channel, ours, theirs, caller)
        if external_id is not None:
            opening.external_id = external_id
        # What cannot be logged must fail before the call exists, and before time passes.
        start_fields = openings.start_fields(opening, started)
        if "run" in start_fields:
            opening.run = start_fields["run"]
        wire.encode(opening)
        named = called.registration_of(app)
        if started_at is not None:
            self._wait_until(started_at)
        call = starting.open_call(called, opening, spoken, named)
        call.script.seconds_per_word, call.start_fields = seconds_per_word, start_fields
        if call.served_by is None:
            starting.turn_away(call)
        elif answer:
            starting.start(call)
        return SimulatedCall(call)

    def _called(self, agent: str | None, number: str | None) -> Agent:
        if agent is not None:
            return agents.look_up(self.shared, checked_text(agent))
        if owner := sockets.owner_of(self.shared, number or ""):
            return owner
        raise Impossible(f"name an agent: none holds the number {number!r}")

    def _wait_until(self, moment: float) -> None:
        require_duration(moment)
        if moment < self.now:
            raise Impossible(f"{moment!r} has passed: the gateway's clock is at {self.now!r}")
        self.shared.clock.advance_to(moment)

    def call(self, id_: str) -> SimulatedCall:
        """A call that is not sealed yet, such as one that the app dialed."""
        if id_ not in self.shared.calls:
            raise Impossible(f"there is no open call {id_!r}")
        return SimulatedCall(self.shared.calls[id_])

    def call_log(self, id_: str) -> Frames:
        log = self.shared.call_log(id_)
        if log is None:
            raise Impossible(f"there is no log of a call {id_!r}")
        return Frames.decode(log.entries)

    def agent_log(self, agent: str) -> Frames:
        return Frames.decode(agents.look_up(self.shared, agent).log.entries)

    def timeline(self) -> str:
        """The agents' logs and the newest calls', for a person to read."""
        shared = self.shared
        calls = [*shared.sealed.values(), *(call.log for call in shared.calls.values())]
        logs = [*(agent.log for agent in shared.agents.values()), *calls[-_CALLS_IN_A_TIMELINE:]]
        return "\n\n".join(
            f"{log.call or 'the log'} of {log.agent!r}:\n{Frames.decode(log.entries).timeline()}"
            for log in logs
            if log.entries
        )

    def far_end(self, destination: str, outcome: DialOutcome, after_s: float | None = None) -> None:
        """How a number or identity takes dials, transfers and invitations from now on."""
        require_one_of(outcome, DialOutcome)
        if after_s is None:
            after_s = _RINGS_OUT_S if outcome == "no_answer" else 0
        require_duration(after_s)
        self.shared.dial_results[number_key(destination)] = DialResult(outcome, after_s)

    def use_model(self, model: Model) -> None:
        """Sets the function that plays the model whenever a call has no scripted step left."""
        self.shared.model = model

    def add_judge(
        self,
        name: str,
        verdict: wire.ScoreVerdict | Callable[[list[wire.AnyEvent]], wire.ScoreVerdict],
        criteria: str = "",
    ) -> None:
        """Scores every call sealed from now on, with a fixed verdict or one read from the log."""
        if not callable(verdict):
            require_one_of(verdict, wire.ScoreVerdict)

        def decide(frames: list[wire.AnyEvent]) -> wire.ScoreVerdict:
            try:
                given = verdict(frames) if callable(verdict) else verdict
                require_one_of(given, wire.ScoreVerdict)
            except Exception:
                # `call.score` only leaves such a judge out, and has no place for the reason.
                LOGGER.exception("the judge %r gave no verdict", name)
                raise
            return given

        self.shared.judges.append(Judge(checked_text(name), decide, checked_text(criteria)))

    def issue_code(self, agent: str, ttl_s: float = codes.DEFAULT_TTL_S) -> wire.CodeIssued:
        require_duration(ttl_s)
        return codes.issue(agents.get_or_create(self.shared, checked_text(agent)), ttl_s)

    def record_consent(
        self,
        number: str,
        kind: ConsentKind,
        source: str = "test",
        text: str | None = None,
        evidence: str | None = None,
        given_by: str | None = None,
    ) -> None:
        require_one_of(kind, ConsentKind)
        row = Consent(kind, source, text, evidence, given_by, None, self.now)
        consents.record(self.shared, number, row)

    def standing(self, number: str) -> str:
        return consents.standing(self.shared, number)

    def consents(self, number: str) -> list[Consent]:
        """Newest first."""
        return self.shared.consents.get(number_key(number), [])[::-1]

    def ask_dev(self, agent: str, verb: wire.DevVerb, /, **data: Any) -> Future[dev.DevOutcome]:
        """The console asks. The future gets the app's result, or a `DevRefusal`."""
        outcome: Future[dev.DevOutcome] = Future()
        # A waiter that gives up must not cancel it: the app's answer would then raise.
        outcome.set_running_or_notify_cancel()
        dev.ask(self.shared, agent, verb, data, outcome.set_result)
        return outcome


def _is_spoken(channel: wire.Channel, medium: wire.Medium | None) -> bool:
    require_one_of(channel, wire.Channel)
    if medium is not None:
        require_one_of(medium, wire.Medium)
    spoken = channel != "whatsapp" if medium is None else medium == "voice"
    if channel != "web" and spoken != (channel == "phone"):
        raise Impossible(f"the {channel} channel has no {medium} calls")
    return spoken
