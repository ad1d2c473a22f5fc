"""What an app keeps on a call: its state, prompt, events and notes."""

from hashlib import sha256

import pinecall_wire as wire

from ..agents import agents, declarations
from ..base.refusals import BadShape
from ..state import Call

DEFAULT_BLOCKS = ("identity", "knowledge", "tools", "view")


def configure_session(call: Call, command: wire.SessionConfigure) -> None:
    if command.config is not None:
        declarations.require_valid_config(command.config)
    # The config holds first, since it may declare a field of this very state as personal.
    call.config, configured = agents.merged(call.config, command.config or wire.AgentConfig())
    if command.state is not None:
        set_state(call, wire.StateSet(state=command.state))
    # With neither part, `agent.configured` says that nothing changed.
    if command.config is not None or command.state is None:
        call.write(configured)


def set_state(call: Call, command: wire.StateSet) -> None:
    old, new, changed = call.app_data.state, command.state, command.changed
    if changed is None:
        changed = sorted(
            key for key in old | new if not _same(old.get(key, ...), new.get(key, ...))
        )
    cause = command.cause or _running_tool(call) or call.app_data.causing_event
    call.app_data.state, call.app_data.causing_event = new, None
    call.write(wire.StateChanged(state=new, changed=changed, cause=cause))


def _running_tool(call: Call) -> wire.StateCauseTool | None:
    if not call.tools.running:
        return None
    call_id, tool = next(reversed(call.tools.running.items()))
    return wire.StateCauseTool(tool=tool.name, call_id=call_id)


def _same(left: object, right: object) -> bool:
    """Equality as JSON has it: 1 is 1.0, and is not true."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(_same(left[key], right[key]) for key in left)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(_same, left, right))
    return left == right and isinstance(left, bool) == isinstance(right, bool)


def _block_names(call: Call) -> list[str]:
    return [*(block.name for block in call.config.prompt or ()), *DEFAULT_BLOCKS]


def prompt(call: Call) -> dict[str, str]:
    """The blocks that are set, in the declared order."""
    return {
        name: call.app_data.prompt[name]
        for name in _block_names(call)
        if name in call.app_data.prompt
    }


def set_prompt(call: Call, command: wire.PromptSet) -> None:
    name, text = command.name, command.text
    if name not in _block_names(call):
        raise BadShape(f"data.name: {name!r} is none of {', '.join(_block_names(call))}")
    call.app_data.prompt[name] = text
    call.write(
        wire.PromptChanged(name=name, hash=sha256(text.encode()).hexdigest(), chars=len(text))
    )


def app_event(call: Call, command: wire.CallEvent) -> None:
    receive(call, wire.EventReceived(name=command.name, data=command.data, source="app"))


def receive(call: Call, event: wire.EventReceived) -> None:
    declared = call.config.events or ()
    if not any(each.name == event.name and event.source in each.from_ for each in declared):
        raise BadShape(
            f"add {event.name!r} to the config's `events`, with {event.source!r} in `from`"
        )
    call.app_data.causing_event = wire.StateCauseEvent(name=event.name, seq=call.write(event).seq)


def note(call: Call, command: wire.CallLog) -> None:
    call.write(wire.Custom(name=command.name, data=command.data))


def callback(call: Call, command: wire.CallCallback) -> None:
    call.write(
        wire.CallbackRequested(
            channel=call.opening.channel,
            number=command.number,
            via="agent",
            call=call.id,
            when=command.when,
            note=command.note,
            contact=call.opening.caller,
        )
    )
