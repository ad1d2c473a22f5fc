change: "`lifecycle` is gone, so an event may come where it could not"
old: &old
  protocol: {lifecycle: {states: {new: New., live: Live.}}}
  events: {began: {during: [new], enters: live}}
new: {events: {began: {}}}
followed: [*old]
