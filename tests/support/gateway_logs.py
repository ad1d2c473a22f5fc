"""A call's log as plain values, for comparing."""


def data(frames, *types):
    return [frame.data.model_dump(mode="json", exclude_unset=True) for frame in frames.of(*types)]


def turns(call):
    """Who said what. A reply that was cut short ends in a dash."""
    return [
        f"{frame.type[5:]}: {frame.data.text}" + "-" * getattr(frame.data, "interrupted", 0)
        for frame in call.log.of("turn.user", "turn.agent")
    ]
