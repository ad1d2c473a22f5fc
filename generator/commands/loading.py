"""The user's spec, as every command loads it: with its notices shown. Baselines load silently."""

import sys
from pathlib import Path

from ..loader import load_spec
from ..model.spec import Spec


def load_with_notices(folder: Path) -> Spec:
    spec = load_spec(folder)
    print_notices(spec)
    return spec


def print_notices(spec: Spec) -> None:
    for notice in spec.notices:
        print(notice.under(spec.folder, "notice: "), file=sys.stderr)
