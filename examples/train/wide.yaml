name: wide
steps: 1_500
lr: 2e-2
model:
  hidden: 64
  activation: relu
held_out: 0.2
