_base_: train.yaml

steps: 5000
model:
  num_hidden_layers: 8
