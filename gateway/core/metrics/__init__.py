"""What a call measures and uses, and its price."""
