change: "`lands_as` loses an event"
old: &old {commands: {ping: {lands_as: [pong]}}, events: {pong: {}}}
new: {commands: {ping: {}}, events: {pong: {}}}
followed:
  - *old
