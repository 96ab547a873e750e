lr: 1e-5
