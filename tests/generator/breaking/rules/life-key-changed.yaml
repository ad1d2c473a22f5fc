change: "`per` changes, and some message has a `during`"
old: &old
  protocol:
    envelopes: &envelopes {event: &keys {call: string, room: string}, command: *keys}
    lifecycle: {per: call, states: &states {new: New., live: Live.}}
  events: &events {began: {during: [new], enters: live}}
  commands: &commands {say: {during: [live]}}
new:
  protocol: {envelopes: *envelopes, lifecycle: {per: room, states: *states}}
  events: *events
  commands: *commands
followed: [*old]
