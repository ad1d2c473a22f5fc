change: "`optional` is dropped"
old: {MESSAGES: {m: {fields: {x: {type: string, optional: true}}}}}
new: {MESSAGES: {m: {fields: {x: string}}}}
followed:
  - {MESSAGES: {m: {fields: {x: {type: string, optional: true, default: a}}}}}
