change: "A new message"
old: {events: {a: {}}}
new: &new {events: {a: {}, b: {}}}
followed:
  - *new
accept: message-added
