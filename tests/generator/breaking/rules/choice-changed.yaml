change: "`exactly_one_of` allows less"
old: {MESSAGES: {m: {fields: {a: {type: string, optional: true}, b: {type: string, optional: true}}}}}
new: {MESSAGES: {m: {fields: {a: {type: string, optional: true}, b: {type: string, optional: true}}, exactly_one_of: [a, b]}}}
followed:
  - MESSAGES:
      m: {fields: {a: {type: string, optional: true}, b: {type: string, optional: true}}}
      m2:
        fields: {a: {type: string, optional: true}, b: {type: string, optional: true}}
        exactly_one_of: [a, b]
accept: message-added
also:
  - change: "`exactly_one_of` allows more"
    old: {MESSAGES: {m: {fields: {a: {type: string, optional: true}, b: {type: string, optional: true}}, exactly_one_of: [a, b]}}}
    new: {MESSAGES: {m: {fields: {a: {type: string, optional: true}, b: {type: string, optional: true}}}}}
