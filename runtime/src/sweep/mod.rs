//! Sweeps: many configs from one, all checked before any is used. It needs the feature `sweep`.
//!
//! With that feature, [`from_cli`](crate::Config::from_cli) takes `--multirun` and runs the
//! points itself. This module is for a program that wants to go through them in code.
//!
//! ```
//! use hyperconf::{Config, sweep::Sweep};
//!
//! #[derive(Config)]
//! #[config(restrict(warmup <= steps))]
//! struct Train {
//!     warmup: u32,
//!     steps: u32,
//! }
//!
//! let sweep = Sweep::from_args(["warmup=0,200", "steps=range(100,400,200)"]);
//! assert!(sweep.points(Train::loader()).is_err()); // 200 steps of warmup in 100
//!
//! let points = sweep.skip_broken().points(Train::loader())?;
//! assert_eq!((points.len(), points.skipped()), (3, 1));
//! for point in points {
//!     let train = point?;
//!     println!("{:?}: {} steps", train.overrides(), train.steps);
//! }
//! # Ok::<(), hyperconf::Error>(())
//! ```

pub(crate) mod caller;
pub(crate) mod console;
mod definition;
mod done;
mod folder;
pub(crate) mod invocation;
mod launch;
mod means;
mod new;
mod older;
mod outcome;
mod points;
mod queue;
mod reopened;
mod repeats;
mod report;
pub(crate) mod request;
mod sample;
pub(crate) mod search;
mod secrets;
mod settings;
mod slurm_settings;
mod space;

pub use definition::Sweep;
pub use points::{Point, Points};
