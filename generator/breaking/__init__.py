"""Compares two specs: what changed, who it breaks, and a frame that proves it.

Start reading at `verdicts.py` for one pair of specs, and at `gate.py` for a run against many.
`diff/` lists the changes, `search/` finds witnesses, `history/` reads baselines and accepted
breaks, and `report/` says what fails and prints it.

- A party is who can break: `senders`, `readers` or `logs`. For each, one spec is the writer and the
  other is the reader. In the searches, "ours" is the writer's and "theirs" is the reader's.
- A change is a difference between the specs. A finding is a change with its verdict.
- A witness is a frame that the writer may send, and that the reader refuses or misreads.
- A baseline is an earlier spec. An acceptance, or record, is one file in `accepted-breaks/`.
"""

from .rules import Rule
from .verdicts import compare

__all__ = ["Rule", "compare"]
