# hyperconf stored config, version 2
x: 0.15359473799821366
"y": 0.0
layers: 4
kind:
  type: plain
steps: 1
token: "********"
# end of the stored config
