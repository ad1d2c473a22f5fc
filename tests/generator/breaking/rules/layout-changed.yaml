change: "`frames` moves the tag or the payload"
old: &old {MESSAGES: {m: {fields: {x: string}}}}
new: {protocol: {frames: {tag: t}}, MESSAGES: {m: {fields: {x: string}}}}
followed:
  - *old
