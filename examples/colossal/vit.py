"""A ColossalAI config: a vision transformer on eight GPUs."""

import math

from colossalai.amp import AMP_TYPE
from torch.optim import AdamW

BATCH_SIZE: int = 256
NUM_EPOCHS: int = 300

GPUS: int = 8
TENSOR_PARALLEL_SIZE: int = 4
assert GPUS % TENSOR_PARALLEL_SIZE == 0

fp16 = dict(mode=AMP_TYPE.TORCH)

parallel = dict(
    pipeline=GPUS // TENSOR_PARALLEL_SIZE,
    tensor=dict(mode="2d", size=TENSOR_PARALLEL_SIZE),
)

optimizer = dict(type=AdamW, lr=1e-3 * math.sqrt(BATCH_SIZE / 1024))
milestones = [round(NUM_EPOCHS * share) for share in (0.5, 0.75)]
