//! The experiment, under Model Garden's own keys. Add the ones that your files use.

use hyperconf::Config;

use crate::optimization::Optimization;

#[derive(Config, Clone, Debug, PartialEq)]
pub struct Experiment {
    pub runtime: Runtime,
    pub task: Task,
    pub trainer: Trainer,
}

#[derive(Config, Clone, Debug, PartialEq)]
pub struct Runtime {
    pub distribution_strategy: Strategy,
    pub mixed_precision_dtype: Option<Dtype>,
    #[config(default)]
    pub enable_xla: bool,
    #[config(default)]
    pub num_gpus: u32,
    pub loss_scale: Option<LossScale>,
}

#[derive(Config, Clone, Copy, Debug, PartialEq)]
pub enum Strategy {
    #[config(default)]
    Mirrored,
    MultiWorkerMirrored,
    OneDevice,
    ParameterServer,
    Tpu,
}

#[derive(Config, Clone, Copy, Debug, PartialEq)]
pub enum Dtype {
    #[config(default)]
    Float32,
    Float16,
    Bfloat16,
}

/// The word `dynamic`, or a number.
#[derive(Config, Clone, Copy, Debug, PartialEq)]
#[config(untagged)]
pub enum LossScale {
    Dynamic,
    Fixed(f64),
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(restrict(
    losses.one_hot || losses.label_smoothing == 0.0,
    "only one-hot labels can be smoothed"
))]
pub struct Task {
    pub model: Model,
    pub losses: Losses,
    pub train_data: Data,
    #[config(default(is_training: false))]
    pub validation_data: Data,
    pub init_checkpoint: Option<String>,
}

#[derive(Config, Clone, Debug, PartialEq)]
pub struct Model {
    #[config(range = 2..)]
    pub num_classes: u32,
    /// Height, width and channels.
    #[config(range = 1..)]
    pub input_size: [u32; 3],
    pub backbone: Backbone,
    #[config(default = 0.0, range = 0.0..1.0)]
    pub dropout_rate: f64,
    pub norm_activation: NormActivation,
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(oneof)]
pub enum Backbone {
    #[config(default)]
    Resnet {
        /// The number of layers.
        #[config(default = 50)]
        model_id: u32,
        #[config(default = 0.0, range = 0.0..=1.0)]
        se_ratio: f64,
        #[config(default = 0.0, range = 0.0..1.0)]
        stochastic_depth_drop_rate: f64,
    },
    Mobilenet {
        #[config(default = "MobileNetV2")]
        model_id: String,
        #[config(default = 1.0, range = 0.0..)]
        filter_size_scale: f64,
    },
    Revnet {
        #[config(default = 56)]
        model_id: u32,
    },
}

#[derive(Config, Clone, Debug, PartialEq)]
pub struct NormActivation {
    #[config(default = "relu")]
    pub activation: String,
    #[config(default)]
    pub use_sync_bn: bool,
    #[config(default = 0.99, range = 0.0..=1.0)]
    pub norm_momentum: f64,
    #[config(default = 0.001)]
    pub norm_epsilon: f64,
}

#[derive(Config, Clone, Debug, PartialEq)]
pub struct Losses {
    #[config(default = 0.0, range = 0.0..)]
    pub l2_weight_decay: f64,
    #[config(default = true)]
    pub one_hot: bool,
    #[config(default = 0.0, range = 0.0..1.0)]
    pub label_smoothing: f64,
}

#[derive(Config, Clone, Debug, PartialEq)]
pub struct Data {
    /// A pattern for the record files.
    pub input_path: String,
    #[config(default = true)]
    pub is_training: bool,
    #[config(range = 1..)]
    pub global_batch_size: u32,
    pub dtype: Dtype,
    #[config(default = true)]
    pub drop_remainder: bool,
    #[config(default = 10_000)]
    pub shuffle_buffer_size: u32,
}

#[derive(Config, Clone, Debug, PartialEq)]
pub struct Trainer {
    pub train_steps: u64,
    /// -1 is the whole validation set.
    #[config(default = -1, range = -1..)]
    pub validation_steps: i64,
    #[config(default = 1000)]
    pub validation_interval: u64,
    #[config(default = 1000, range = 1..)]
    pub steps_per_loop: u64,
    #[config(default = 1000)]
    pub summary_interval: u64,
    #[config(default = 1000)]
    pub checkpoint_interval: u64,
    pub optimizer_config: Optimization,
}
