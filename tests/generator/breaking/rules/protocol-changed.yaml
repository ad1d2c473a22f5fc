change: "`stored_events` is turned off"
old: {MESSAGES: {m: {fields: {x: string}}}}
new: &new {protocol: {stored_events: false}, MESSAGES: {m: {fields: {x: string}}}}
followed:
  - *new
accept: protocol-changed
also:
  - change: "`readers` becomes `tolerant`"
    old: {protocol: {readers: strict}, events: {m: {}}}
    new: {protocol: {readers: tolerant}, events: {m: {}}}
  - change: "`name` or `package` changes, `readers` becomes `strict`, or `stored_events` is turned on"
    old: {protocol: {readers: tolerant, stored_events: false}, events: {m: {}}}
    new: {protocol: {readers: strict, name: other}, events: {m: {}}}
