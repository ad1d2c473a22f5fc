"""One call's frames, each with how the call stood just before it."""

from collections import defaultdict

from .standing import Standing

PAUSE_S = 3
"""A log that is silent for this long has come to rest, so all that it owes is overdue."""

_SPEECH = ("agent.transcript", "turn.user")


class Frame:
    """A command's type is written `>call.hold`, and a verb's `>takeover`."""

    def __init__(self, index, raw):
        self.index, self.raw, self.type, self.data = index, raw, raw["type"], raw["data"]
        self.is_entry = "seq" in raw and raw["call"] is not None
        self.refusal = None
        if "seq" not in raw and self.type not in ("caller.says", "model.asked"):
            if self.type == "supervisor.verb":
                self.type, self.data = self.data["verb"]["verb"], self.data["verb"]
            self.type = f">{self.type}"

    def __getitem__(self, field):
        return self.data.get(field)

    def has(self, type_, /, **fields):
        return self.type == type_ and all(self[name] == value for name, value in fields.items())


class Log:
    """Takes plain frames, in the order in which they were sent or received.

    They are the agent's `agent.configure`, the call's commands, their refusals and the call's
    entries. A recorder that can see more may add `caller.says` for what the caller said or typed,
    and `model.asked` for each request to the model, with the step that it answered.
    """

    def __init__(self, frames):
        self.frames = [Frame(index, raw) for index, raw in enumerate(frames)]
        self.entries = [frame for frame in self.frames if frame.is_entry]
        self.commands = [frame for frame in self.frames if frame.type[0] == ">"]
        self._note_refusals()
        self._by_type = defaultdict(list)
        standing, now = Standing(), self.entries[0].raw["ts"]
        for frame in self.frames:
            frame.ts = frame.raw.get("ts", now)
            frame.waited, now = frame.ts - now, frame.ts
            frame.after_pause = frame.waited > PAUSE_S
            frame.call = standing
            if not frame.refusal and (frame.is_entry or "seq" not in frame.raw):
                self._by_type[frame.type].append(frame)
                standing = standing.after(frame)
        self.last = standing
        for turn in self.of("turn.agent"):
            later = (each.type for each in self.after(turn, *_SPEECH, "call.ended"))
            ends = self.of("call.ended")
            turn.was_last = next(later, None) == "call.ended" and ends[0].ts - turn.ts < 0.1
        self.spoken = any(start["medium"] == "voice" for start in self.of("call.started"))

    def of(self, *types):
        """The frames of these types, but for refused commands."""
        found = [frame for type_ in types for frame in self._by_type[type_]]
        return sorted(found, key=lambda frame: frame.index)

    def before(self, frame, *types):
        return [each for each in self.of(*types) if each.index < frame.index]

    def after(self, frame, *types):
        return [each for each in self.of(*types) if each.index > frame.index]

    def soon_after(self, frame):
        """The frames from this one until the log next comes to rest."""
        for each in self.frames[frame.index + 1 :]:
            if each.after_pause:
                return
            yield each

    def lacks(self, frame, paid, unless=("call.ended",)):
        """Whether the log comes to rest with neither what `frame` is owed nor an excuse."""
        last = frame
        for last in self.soon_after(frame):
            if paid(last) or last.type in unless:
                return False
        # A recording that stops short proves nothing.
        return last is not self.frames[-1]

    def answers(self, command):
        """The entries between a command and whatever anybody does next."""
        for each in self.soon_after(command):
            if each.type[0] == ">" or each.type == "caller.says":
                return
            if each.is_entry:
                yield each

    def _note_refusals(self):
        command = None
        for frame in self.frames:
            if frame.type[0] == ">":
                command = frame
            elif command and frame.type == "error" and not frame.is_entry:
                command.refusal = frame


def says(turn, text):
    """Whether a `turn.agent` has this text, or as much of it as was played before a cut."""
    if turn.type != "turn.agent":
        return False
    said, whole = turn["text"].split(), text.split()
    was_cut = turn["interrupted"] or turn.call.person_has_line or turn.was_last
    return said == whole or (was_cut and said == whole[: len(said)])
