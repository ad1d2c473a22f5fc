change: "Something is newly deprecated"
old: {MESSAGES: {m: {fields: {x: string}}}}
new: {MESSAGES: {m: {fields: {x: {type: string, deprecated: Unused.}}}}}
