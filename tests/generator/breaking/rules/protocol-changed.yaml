old: {MESSAGES: {m: {fields: {x: string}}}}
new: &new {protocol: {stored_events: false}, MESSAGES: {m: {fields: {x: string}}}}
followed:
  - *new
accept: protocol-changed
