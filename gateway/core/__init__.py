"""The protocol's rules. No I/O, threads, wall clock or global randomness."""
