change: "The check [cannot tell](#limits) whether the change is safe"
old: &old {MESSAGES: {m: {fields: {x: {type: string, pattern: '^[ab]*a[ab]{40}$'}}}}}
new: {MESSAGES: {m: {fields: {x: {type: string, pattern: '^[ab]*(a|aa)[ab]{40}$'}}}}}
followed:
  - *old
