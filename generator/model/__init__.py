"""What a spec says, in no output language's terms. Everything else reads the spec from here."""
