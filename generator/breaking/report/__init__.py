"""Which findings fail the check, and how they are printed."""
