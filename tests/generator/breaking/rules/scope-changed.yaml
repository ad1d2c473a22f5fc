change: "A stated `scope` changes or goes"
old: {commands: {a: {scope: call}}}
new: {commands: {a: {scope: agent}}}
followed:
  - {commands: {a: {scope: call}, b: {scope: agent}}}
