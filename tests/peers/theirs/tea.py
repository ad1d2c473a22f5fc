"""The program that is debugged. It stops at the `return`, and exits with 3."""


def brew(cups):
    spoons = cups + 1
    return spoons


raise SystemExit(brew(2))
