"""A call's log, held to the lifecycle in Pinecall's spec."""

from wiresmith.conversation.checker import Conversation

from .specs import pinecall_spec


def out_of_order(log):
    """The types of the entries that break the order."""
    conversation = Conversation(pinecall_spec(), from_start=True)
    return [
        frame["type"]
        for frame in log
        if any(each.kind == "broken order" for each in conversation.event(frame).violations)
    ]
