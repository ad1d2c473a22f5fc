"""The words for what follows a request, and for how it is matched to that request."""

from collections.abc import Iterator

from ...markdown import code
from ...model.exchanges import Exchange, FollowUp, KeyPath
from ...model.spec import Message, opposite
from .links import Links


def spelled_path(keys: KeyPath) -> str:
    return code(".".join(keys))


def matched(follow_up: FollowUp) -> str:
    """A clause that follows the message's name."""
    if follow_up.id and follow_up.request_id:
        own, repeated = spelled_path(follow_up.id), spelled_path(follow_up.request_id)
        return f", whose {own} repeats the request's {repeated}"
    return ", which has no id and comes in the order of the requests"


def exchange_facts(message: Message, links: Links) -> Iterator[tuple[str, str]]:
    """A label and its text, for each message that follows this one or that this one follows."""
    if exchange := links.site.spec.exchanges[message.direction].get(message.type):
        yield from _follow_ups(exchange, links)
    for label, requests in links.site.follows.get((message.direction, message.type), {}).items():
        yield label, links.messages(requests)


def _follow_ups(exchange: Exchange, links: Links) -> Iterator[tuple[str, str]]:
    asking, answering = exchange.direction, opposite(exchange.direction)
    for label, direction, follow_up in (
        ("Answered by", answering, exchange.result),
        ("Stream of", answering, exchange.item),
        ("Stream ends with", answering, exchange.end),
        ("Cancelled by", asking, exchange.cancel),
    ):
        if follow_up:
            yield label, links.message(direction, follow_up.message) + matched(follow_up)
