change: "A stable part is marked `unstable`"
old: {MESSAGES: {m: {fields: {x: string}}}}
new: {MESSAGES: {m: {fields: {x: {type: string, unstable: true}}}}}
followed:
  - {MESSAGES: {m: {fields: {x: string, y: {type: string, optional: true, unstable: true}}}}}
accept: field-added
