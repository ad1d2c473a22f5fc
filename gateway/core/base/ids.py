"""Ids that look random, never repeat, and follow from a seed."""

import re
from collections import Counter
from random import Random

_SIZE = 2**48
# Odd, so that multiplying by it permutes the numbers below _SIZE.
_STRIDE = 0x9E3779B97F4B


class Ids:
    def __init__(self, seed: int) -> None:
        self._offset = Random(seed).randrange(_SIZE)
        self._issued: Counter[str] = Counter()

    def new(self, kind: str) -> str:
        self._issued[kind] += 1
        return f"{kind}_{(self._issued[kind] * _STRIDE + self._offset) % _SIZE:012x}"

    def was_issued(self, kind: str, id_: str) -> bool:
        """Undoes the permutation, so that forgotten ids are known without being stored."""
        found = re.fullmatch(rf"{kind}_([0-9a-f]{{12}})", id_)
        if not found:
            return False
        number = (int(found[1], 16) - self._offset) * pow(_STRIDE, -1, _SIZE) % _SIZE
        return 0 < number <= self._issued[kind]
