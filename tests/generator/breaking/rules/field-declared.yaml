change: "An `open` object has a new optional field"
old: {MESSAGES: {m: {open: true, fields: {}}}}
new: {MESSAGES: {m: {open: true, fields: {x: {type: string, optional: true}}}}}
