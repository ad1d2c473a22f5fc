change: "`ephemeral` is turned on"
old: &old {events: {a: {}}}
new: {events: {a: {ephemeral: true}}}
followed:
  - *old
also:
  - change: "`ephemeral` is turned on, and `stored_events` is false"
    old: {protocol: {stored_events: false}, events: {a: {}}}
    new: {protocol: {stored_events: false}, events: {a: {ephemeral: true}}}
  - change: "`ephemeral` is turned off"
    old: {events: {a: {ephemeral: true}}}
    new: {events: {a: {}}}
