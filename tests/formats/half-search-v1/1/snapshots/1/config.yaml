x: 0.15359473799821366
"y": 0.0
layers: 3
kind:
  type: plain
steps: 1
token: "********"
