change: "A message is gone"
old: {MESSAGES: {a: {}, b: {}}}
new: {MESSAGES: {a: {}}}
followed:
  - {MESSAGES: {a: {}, b: {deprecated: Use a.}}}
  - {protocol: {reserved: [b]}, MESSAGES: {a: {}}}
accept: deprecated-removed
