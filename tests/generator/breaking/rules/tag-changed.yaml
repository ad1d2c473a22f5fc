change: "A message has another tag"
old: {MESSAGES: {hello: {tag: 1}}}
new: {MESSAGES: {hello: {tag: 2}}}
followed:
  - {MESSAGES: {greeting: {tag: 1}}}
