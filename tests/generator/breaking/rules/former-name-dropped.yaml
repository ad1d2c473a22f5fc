change: "A name leaves `formerly`"
old: &old {MESSAGES: {m: {fields: {x: {type: string, formerly: [w]}}}}}
new: {MESSAGES: {m: {fields: {x: string}}}}
followed:
  - *old
