# hyperconf stored config, version 2
x: 0.1013822911326483
"y": 0.0
layers: 1
kind:
  type: plain
steps: 1
token: "********"
# end of the stored config
