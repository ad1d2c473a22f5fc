"""Pages built by the last load, so that `generate --watch` builds only the edited files again."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ..model.spec import Page, Spec
from ..model.types import references
from .definitions import Definitions, TaggedUnion, ValueCheck
from .nodes import Node


@dataclass
class _Built:
    """A page, with the checks that its file left for later stages."""

    document: Node | None = None
    page: Page | None = None
    value_checks: list[ValueCheck] = field(default_factory=list)
    tagged: list[TaggedUnion] = field(default_factory=list)


class PageCache:
    def __init__(self) -> None:
        self._context: object = None
        self._built: dict[str, _Built] = {}
        self._last_valid: Spec | None = None
        self._passed: set[ValueCheck] = set()

    def due(self, spec: Spec, checks: list[ValueCheck]) -> list[ValueCheck]:
        """Leaves out the checks that passed last time, if no shape that they reach has changed."""
        last = self._last_valid
        if not last:
            return checks
        changed = [
            name for name, shape in spec.shapes.items() if last.shapes.get(name) is not shape
        ]
        reached = set(changed)
        for name in changed:
            changed += (user for user in spec.used_by[name] if user not in reached)
            reached.update(spec.used_by[name])
        return [
            check
            for check in checks
            if check not in self._passed or not reached.isdisjoint(references(check.type))
        ]

    def remember_valid(self, spec: Spec, checks: list[ValueCheck]) -> None:
        self._last_valid, self._passed = spec, set(checks)

    def pages(
        self,
        documents: Mapping[str, Node],
        build: Callable[[str], Page],
        types: Definitions,
        context: object,
    ) -> list[Page]:
        """`context` is all that `build` reads besides its own file and the shapes it extends."""
        if context != self._context:
            self._context, self._built = context, {}
        first_check = len(types.value_checks)
        kept = {
            file: built
            for file, document in documents.items()
            if (built := self._built.get(file)) and built.document is document
        }
        pages = [(file in kept and kept[file].page) or build(file) for file in documents]

        fresh: dict[str, _Built] = defaultdict(_Built)
        for check in types.value_checks[first_check:]:
            fresh[check.node.position.file].value_checks.append(check)
        for union in types.tagged:
            fresh[union.position.file].tagged.append(union)
        for built in kept.values():
            types.value_checks += built.value_checks
            types.tagged += built.tagged

        # What a file reported would not be reported again, and a base may be in another file.
        noticed = {notice.position.file for notice in types.report.notices}
        for page in () if types.report.problems else pages:
            if page.file not in noticed and not any(shape.extends for shape in page.shapes):
                built = fresh[page.file]
                built.document, built.page = documents[page.file], page
                kept.setdefault(page.file, built)
        self._built = kept
        return pages
