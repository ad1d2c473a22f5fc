"""Times two ways of doing one job side by side, and prints the table."""

import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """`ours` and `peer` are seconds for each `unit`; `target` is the ratio that we aim for."""

    name: str
    ours: float
    peer: float
    unit: str
    target: float | None = None


def side_by_side(ours, peer, rounds=5):
    """The best time of each. They take turns, so that a busy spell falls on both."""
    times = [[], []]
    for _ in range(rounds):
        for job, taken in zip((ours, peer), times, strict=True):
            start = time.perf_counter()
            job()
            taken.append(time.perf_counter() - start)
    return min(times[0]), min(times[1])


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{float(f'{seconds / size:.3g}'):,g} {unit}"
    return f"{seconds / 1e-6:.3g} µs"


def report(rows):
    print("| what | per | ours | peer | ratio | target |\n" + "| --- " * 6 + "|")
    for row in rows:
        ratio = row.peer / row.ours
        target = f"{row.target:g}x{', missed' if ratio < row.target else ''}" if row.target else ""
        cells = [
            row.name,
            row.unit,
            duration(row.ours),
            duration(row.peer),
            f"{ratio:.2f}x",
            target,
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
