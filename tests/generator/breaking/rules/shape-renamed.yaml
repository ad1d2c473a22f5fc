old: {MESSAGES: {m: {data: Box}}, shapes: {Box: {fields: {x: string}}}}
new: {MESSAGES: {m: {data: Crate}}, shapes: {Crate: {fields: {x: string}}}}
followed:
  - {MESSAGES: {m: {data: Crate}}, shapes: {Crate: {fields: {x: string}}, Box: {type: Crate}}}
