"""Where earlier specs come from, and the breaks accepted since."""
