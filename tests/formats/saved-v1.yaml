train:
  name: baseline
  lr: 1.0e-7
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
    _delete_: true
    b: 2.0
schedule:
  type: cosine
  cosine:
    floor: 0.0
sizes:
  - auto
  - 5
  - [1, 2]
  - width: 1
    height: 2
stages:
  - batch: 32
    workers: 4
  - batch: 1
    workers: 4
wait: 1m30s
notes: ["no", "\\${kept}", "\\???", "two\nlines"]
total: 2000
token: "********"
