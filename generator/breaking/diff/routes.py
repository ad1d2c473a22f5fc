"""How each place is reached from the messages. The walk records it, and witnesses follow it."""

from collections import Counter, deque
from collections.abc import Hashable, Iterator

from ..changes import Into, IntoUnion, Place, Root

# Routes can be exponentially many. Past these, a break is left to the search of whole messages.
_ROUTES_THROUGH_A_SHAPE = 8


class Routes:
    def __init__(self) -> None:
        self._parents: dict[Hashable, list[Place]] = {}
        self._any_unstable = False

    def __contains__(self, node: Hashable) -> bool:
        return node in self._parents

    def add(self, node: Hashable, used_at: Place) -> None:
        self._parents.setdefault(node, []).append(used_at)
        self._any_unstable |= used_at.unstable

    def may_be_unstable(self, place: Place) -> bool:
        return place.unstable or self._any_unstable

    def roots(self, place: Place, stable_only: bool = False) -> list[Root]:
        """The messages, or parts of them, that hold the place at any depth."""
        nodes, seen = [place.node], {place.node}
        for node in nodes:
            for parent in self._parents.get(node, ()):
                if parent.node not in seen and not (stable_only and parent.unstable):
                    seen.add(parent.node)
                    nodes.append(parent.node)
        return [node for node in nodes if isinstance(node, Root)]

    def to(
        self, place: Place, stable_only: bool = False
    ) -> Iterator[tuple[Root, tuple[Into, ...]]]:
        """Each route to the place, shortest first. On some, a union may hide the change."""
        waiting = deque([(place.node, place.steps)])
        visits: Counter[Hashable] = Counter()
        while waiting:
            node, steps = waiting.popleft()
            if isinstance(node, Root):
                yield node, steps
            for parent in self._parents.get(node, ()):
                if stable_only and parent.unstable:
                    continue
                route = parent.steps + steps
                kind = parent.node, any(isinstance(step, IntoUnion) for step in route)
                visits[kind] += 1
                if visits[kind] <= _ROUTES_THROUGH_A_SHAPE:
                    waiting.append((parent.node, route))
