runtime:
  mixed_precision_dtype: float16
  loss_scale: dynamic
task:
  model:
    num_classes: 102
    input_size: [160, 160, 3]
    backbone:
      type: mobilenet
      mobilenet:
        filter_size_scale: 0.75
  train_data:
    input_path: data/flowers/train*
    global_batch_size: 128
  validation_data:
    input_path: data/flowers/valid*
    global_batch_size: 256
trainer:
  train_steps: 4_000
  optimizer_config:
    optimizer:
      type: adamw
      adamw:
        beta_2: 0.98
        weight_decay_rate: 5e-2
    learning_rate:
      type: cosine
      cosine:
        initial_learning_rate: 1e-3
        decay_steps: 4_000
