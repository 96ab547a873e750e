//! The network, and its data.

use std::sync::Arc;

use burn::data::dataloader::batcher::Batcher;
use burn::data::dataloader::{DataLoader, DataLoaderBuilder};
use burn::data::dataset::InMemDataset;
use burn::module::Module;
use burn::nn::loss::{MseLoss, Reduction};
use burn::nn::{Linear, LinearConfig};
use burn::tensor::{Device, Tensor};
use burn::train::{InferenceStep, RegressionOutput, TrainOutput, TrainStep};

/// A network with one hidden layer.
#[derive(hyperconf::Config, Debug)]
pub struct Model {
    #[config(default = 16, range = 1..=4096)]
    hidden: usize,
}

#[derive(Module, Debug)]
pub struct Network {
    hidden: Linear,
    output: Linear,
}

impl Network {
    pub fn new(model: &Model, device: &Device) -> Self {
        Self {
            hidden: LinearConfig::new(1, model.hidden).init(device),
            output: LinearConfig::new(model.hidden, 1).init(device),
        }
    }

    fn forward(&self, inputs: Tensor<2>) -> RegressionOutput {
        let targets = inputs.clone().sin();
        let outputs = self.output.forward(self.hidden.forward(inputs).tanh());
        let loss = MseLoss::new().forward(outputs.clone(), targets.clone(), Reduction::Mean);
        RegressionOutput::new(loss, outputs, targets)
    }
}

impl TrainStep for Network {
    type Input = Tensor<2>;
    type Output = RegressionOutput;

    fn step(&self, inputs: Tensor<2>) -> TrainOutput<RegressionOutput> {
        let output = self.forward(inputs);
        TrainOutput::new(self, output.loss.backward(), output)
    }
}

impl InferenceStep for Network {
    type Input = Tensor<2>;
    type Output = RegressionOutput;

    fn step(&self, inputs: Tensor<2>) -> RegressionOutput {
        self.forward(inputs)
    }
}

struct Column;

impl Batcher<f32, Tensor<2>> for Column {
    fn batch(&self, items: Vec<f32>, device: &Device) -> Tensor<2> {
        Tensor::<1>::from_floats(items.as_slice(), device).unsqueeze_dim(1)
    }
}

/// Batches of 32 points from -2 to 2. `offset` moves them by a part of the gap between two.
pub fn wave(offset: f32, batch_size: usize) -> Arc<dyn DataLoader<Tensor<2>>> {
    let points = (0..32u8).map(|index| (f32::from(index) + offset) / 8.0 - 2.0);
    DataLoaderBuilder::new(Column)
        .batch_size(batch_size)
        .build(InMemDataset::new(points.collect()))
}
