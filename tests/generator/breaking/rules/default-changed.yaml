change: "A stated `default` changes or goes"
old: &old {MESSAGES: {m: {fields: {x: {type: string, optional: true, default: a}}}}}
new: {MESSAGES: {m: {fields: {x: {type: string, optional: true, default: b}}}}}
followed:
  - *old
