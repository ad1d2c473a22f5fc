"""The step that `generate` and `site` share: from plans to files, for the spec that owns them."""

from argparse import Namespace
from collections.abc import Sequence

from ..errors import printable
from ..output import ownership, writer


def write(plans: Sequence[writer.Plan], arguments: Namespace) -> None:
    if not arguments.replace:
        ownership.refuse_other_owners(plans, arguments.spec)
    # Said first, so that an interrupted run has said it too.
    for plan in plans:
        for path in plan.edited:
            fate = "deleting" if path in plan.left_over else "overwriting"
            print(f"{printable(plan.folder / path)}: edited since it was generated; {fate} it")
    writer.apply(plans)
    ownership.record_owner(plans, arguments.spec)
