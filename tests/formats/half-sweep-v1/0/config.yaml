x: 0.0
"y": 0.0
layers: 1
kind:
  type: plain
steps: 1
token: "********"
