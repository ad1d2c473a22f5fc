change: "A topic is renamed, narrowed or gone"
old: &old {MESSAGES: {placed: {topic: [orders, sales]}}}
new: {MESSAGES: {placed: {topic: orders}}}
followed:
  - *old
