_version_: 2
optim:
  lr: 0.001
  wd: 0.05
layers: [128, 64]
hours: 8
