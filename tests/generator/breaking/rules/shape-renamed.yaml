change: "A shape has another name, and so has its class"
old: {MESSAGES: {m: {data: Box}}, shapes: {Box: {fields: {x: string}}}}
new: {MESSAGES: {m: {data: Crate}}, shapes: {Crate: {fields: {x: string}}}}
followed:
  - {MESSAGES: {m: {data: Crate}}, shapes: {Crate: {fields: {x: string}}, Box: {type: Crate}}}
