change: "A new message"
old: {events: {a: {}}}
new: &new {events: {a: {}, b: {}}}
followed:
  - *new
accept: message-added
also:
  - change: "A new binary message"
    new: {events: {a: {}, audio: {binary: true}}, commands: {speech: {binary: true}}}
