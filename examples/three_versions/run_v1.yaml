learning_rate: 0.001
hidden: 128
use_amp: true
hours: 8
