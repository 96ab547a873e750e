name: baseline
lr: 0.1
steps: 1000
warmup_steps: 100
clip: 1.0
model:
  hidden: 512
  heads: 8
  dims: [8, 16]
eval:
  batch: 256
  workers: 4
optimizer:
  type: sgd
  momentum: 0.9
extra_eval: null
ckpt: null
tags: [a]
weights:
  a: 1.0
