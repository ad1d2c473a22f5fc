old: &old {events: {a: {}}}
new: {events: {a: {ephemeral: true}}}
followed:
  - *old
