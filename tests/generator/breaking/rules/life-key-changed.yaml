old: &old
  protocol:
    envelopes: &envelopes {event: {call: string, room: string}}
    lifecycle: {per: call, states: &states {new: New., live: Live.}}
  events: &events {began: {during: [new], enters: live}}
new:
  protocol: {envelopes: *envelopes, lifecycle: {per: room, states: *states}}
  events: *events
followed: [*old]
