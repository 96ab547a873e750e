//! Loads a ColossalAI config, which is a Python file, with no Python.
//!
//! ```text
//! cargo run --example colossal -- -c examples/colossal/vit.py fp16.mode=naive
//! ```

use hyperconf::{Config, Format, Result};

/// Prints a ColossalAI config, checked.
#[derive(Config, Debug, PartialEq)]
#[config(restrict(batch_size % parallel.pipeline == 0, "each stage takes an equal share of a batch"))]
struct Train {
    #[config(rename = "BATCH_SIZE", range = 1..)]
    batch_size: u32,
    #[config(rename = "NUM_EPOCHS")]
    epochs: u32,
    /// Without it, training is in full precision.
    fp16: Option<MixedPrecision>,
    parallel: Parallel,
    optimizer: Optimizer,
    /// The epochs at which the learning rate falls.
    #[config(default)]
    milestones: Vec<u32>,
}

#[derive(Config, Debug, PartialEq)]
struct MixedPrecision {
    mode: Amp,
}

/// `AMP_TYPE.TORCH` names a variant by its last part.
#[derive(Config, Debug, PartialEq)]
enum Amp {
    Torch,
    Apex,
    Naive,
}

#[derive(Config, Debug, PartialEq)]
struct Parallel {
    #[config(default = 1, range = 1..)]
    pipeline: u32,
    tensor: Option<TensorParallel>,
}

#[derive(Config, Debug, PartialEq)]
struct TensorParallel {
    mode: Split,
    #[config(range = 1..)]
    size: u32,
}

#[derive(Config, Debug, PartialEq)]
enum Split {
    #[config(rename = "1d")]
    Line,
    #[config(rename = "2d")]
    Square,
    #[config(rename = "3d")]
    Cube,
}

#[derive(Config, Debug, PartialEq)]
enum Optimizer {
    AdamW {
        lr: f64,
    },
    Sgd {
        lr: f64,
        #[config(default = 0.9)]
        momentum: f64,
    },
}

fn main() -> Result<()> {
    print!("{}", Train::from_cli().to_text(Format::Yaml)?);
    Ok(())
}

#[test]
fn the_file_loads_without_its_helpers() {
    let train = Train::from_text(include_str!("vit.py"), Format::Python).unwrap();
    assert_eq!((train.batch_size, train.milestones), (256, vec![150, 225]));
    assert_eq!(train.fp16, Some(MixedPrecision { mode: Amp::Torch }));
    let tensor = Some(TensorParallel {
        mode: Split::Square,
        size: 4,
    });
    assert_eq!(
        train.parallel,
        Parallel {
            pipeline: 2,
            tensor
        }
    );
    assert_eq!(train.optimizer, Optimizer::AdamW { lr: 5e-4 });
}
