"""Compares two specs: what changed, whom it breaks, and a frame that proves it.

The walk finds each change. A search for a refused value decides it for each party. The schemas of
both sides confirm the resulting frame.
"""

from .findings import Finding, Party
from .rules import Rule
from .verdicts import compare, merged

__all__ = ["Finding", "Party", "Rule", "compare", "merged"]
