change: "An event becomes a request, which old apps do not answer"
old: {events: {ping: {}}}
new: &new {events: {ping: {answered_by: pong}}, commands: {pong: {}}}
followed:
  - *new
accept: answer-required
