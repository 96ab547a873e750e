version: 1
axes:
  lr: log_uniform(1e-5, 1e-2)
  model.dims: [[1, 2], [3, 4]]
  steps: range(400, 600, 100)
  name: run-${steps}
zip: [[model.dims, steps]]
samples: 2
seed: 7
skip_broken: true
launcher: slurm
slurm: {partition: gpu, time: 2h, memory: 16G, gpus: 1, throttle: 8}
