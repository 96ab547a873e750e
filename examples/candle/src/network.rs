//! The network, and its data.

use candle_core::{DType, Device, Module, Result, Tensor};
use candle_nn::{Linear, VarBuilder, VarMap, linear};
use hyperconf::Config;

/// A network with one hidden layer.
#[derive(Config, Debug)]
pub struct Model {
    #[config(default = 16, range = 1..=4096)]
    hidden: usize,
    activation: Activation,
}

#[derive(Config, Clone, Copy, Debug)]
enum Activation {
    #[config(default)]
    Tanh,
    Relu,
}

pub struct Network {
    pub variables: VarMap,
    hidden: Linear,
    activation: Activation,
    output: Linear,
}

impl Network {
    pub fn new(model: &Model) -> Result<Self> {
        let variables = VarMap::new();
        let builder = VarBuilder::from_varmap(&variables, DType::F32, &Device::Cpu);
        Ok(Self {
            hidden: linear(1, model.hidden, builder.pp("hidden"))?,
            activation: model.activation,
            output: linear(model.hidden, 1, builder.pp("output"))?,
            variables,
        })
    }

    pub fn forward(&self, inputs: &Tensor) -> Result<Tensor> {
        let hidden = self.hidden.forward(inputs)?;
        self.output.forward(&match self.activation {
            Activation::Tanh => hidden.tanh()?,
            Activation::Relu => hidden.relu()?,
        })
    }
}

/// Points from -2 to 2, and their sines.
pub fn wave() -> Result<(Tensor, Tensor)> {
    let inputs = Tensor::arange_step(-2f32, 2.0, 0.125, &Device::Cpu)?.unsqueeze(1)?;
    let targets = inputs.sin()?;
    Ok((inputs, targets))
}
