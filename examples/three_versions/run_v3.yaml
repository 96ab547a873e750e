_version_: 3
optim:
  lr: 0.001
  weight_decay: 0.05
layers: [128, 64]
dropout: 0.2
time_limit: 8h
