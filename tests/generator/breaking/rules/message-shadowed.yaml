change: "A frame is now read as another message"
old: &old
  MESSAGES: {some.x: {frame: Some}, all.x: {frame: All}}
  shapes: {Some: {type: object}, All: {type: any}}
new:
  MESSAGES: {all.x: {frame: All}, some.x: {frame: Some}}
  shapes: {Some: {type: object}, All: {type: any}}
followed:
  - *old
