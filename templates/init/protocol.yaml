# yaml-language-server: $schema=./spec.schema.json
# The line above gives your editor completion and checks. Start each new file with it.
title: Frames
doc: Each message is one JSON object with a `type`, a `data` payload and the envelope's fields.

# Exactly one file of the spec has this block.
protocol:
  name: library  # the Python package will be library_wire
  version: "0.1.0"
  doc: A lending library. Apps send commands, and read what happened as events.
  # Tolerant readers pass over keys and event types that they do not know, so you can add both.
  readers: tolerant
  # The fields that every frame has beside `type` and `data`.
  envelopes:
    event:
      seq:
        type: integer
        minimum: 1
        doc: The event's position in the log.
    command:
      id:
        type: string
        optional: true
        doc: A label of the app's choosing.
