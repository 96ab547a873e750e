x: 1.0
"y": 2.0
layers: 1
kind:
  type: plain
steps: 3
token: null
