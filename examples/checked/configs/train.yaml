defaults:
  - optimizer: standard

data: ???  # given at launch
model:
  _base_: models/small.json
