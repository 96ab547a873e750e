# hyperconf stored config, version 2
data: data
model:
  width: 8
lr: 1.0
seed: 0
token: null
out: ""
# end of the stored config
