change: "`closed` is dropped, where readers are tolerant"
old: &closed {protocol: {readers: tolerant}, MESSAGES: {note: {fields: {text: string}, closed: true}}}
new: &plain {protocol: {readers: tolerant}, MESSAGES: {note: {fields: {text: string}}}}
followed:
  - *plain
accept: closed-changed
also:
  - change: "An object becomes `closed`"
    old: *plain
    new: *closed
