change: "`unstable` is removed"
old: {MESSAGES: {m: {fields: {x: {type: string, unstable: true}}}}}
new: {MESSAGES: {m: {fields: {x: string}}}}
