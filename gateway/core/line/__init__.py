"""Who has the line: hold, mute, supervisors and transfers."""
