"""What an app keeps on a call."""
