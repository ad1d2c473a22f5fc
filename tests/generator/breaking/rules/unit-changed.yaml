change: "A stated `unit` changes or goes"
old: {MESSAGES: {m: {fields: {x: {type: number, unit: s}}}}}
new: {MESSAGES: {m: {fields: {x: {type: number, unit: ms}}}}}
followed:
  - {MESSAGES: {m: {fields: {x: {type: number, unit: s}, y: {type: number, unit: ms, optional: true}}}}}
accept: field-added
