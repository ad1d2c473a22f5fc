change: "`during` allows a message in more states"
old:
  protocol: {lifecycle: {states: {new: New., live: Live.}}}
  events: {began: {enters: live}, said: {during: [live]}}
new: &new
  protocol: {lifecycle: {states: {new: New., live: Live.}}}
  events: {began: {enters: live}, said: {during: [new, live]}}
followed: [*new]
accept: order-loosened
